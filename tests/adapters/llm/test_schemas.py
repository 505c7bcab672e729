import pytest

from adapters.llm.schemas import portable
from bot.tools.builtin import BUILTIN_TOOLS

TEXT, NUMBER, LIST = {"type": "string"}, {"type": "integer"}, {"type": "array"}
ANY_LIST = LIST | {"items": {}}
BY_ID = {"properties": {"by": {"const": "id"}, "id": NUMBER}, "required": ["by", "id"]}
BY_NAME = {"properties": {"by": {"const": "name"}, "name": TEXT}, "required": ["name", "by"]}
EITHER = {"by": {"anyOf": [{"const": "id"}, {"const": "name"}]}, "id": NUMBER, "name": TEXT}


@pytest.mark.parametrize(
    ("schema", "properties", "required"),
    [
        ({}, {}, []),
        ({"type": "object", "properties": None}, {}, []),
        ({"anyOf": [BY_ID, BY_NAME]}, EITHER, ["by"]),
        ({"oneOf": [{"$ref": "#/$defs/a"}, BY_NAME], "$defs": {"a": BY_ID}}, EITHER, ["by"]),
        ({"allOf": [BY_ID, {"properties": {"to": TEXT}}]}, BY_ID["properties"] | {"to": TEXT}, ["by", "id"]),
        ({"properties": {"a": TEXT}, "anyOf": [{"required": ["a"]}, {}], "not": {}}, {"a": TEXT}, []),
        (
            {"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/a", "properties": {"a": TEXT}}}},
            {"a": TEXT},
            [],
        ),
        ({"anyOf": [True, {"$ref": "#/gone/a"}, {"required": 1}], "allOf": 1, "enum": [{}]}, {}, []),
        (
            {"properties": {"a": {"anyOf": [LIST]}, "type": LIST}},
            {"a": {"anyOf": [ANY_LIST]}, "type": ANY_LIST},
            [],
        ),
        ({"properties": {"a": {"default": LIST}}}, {"a": {"default": LIST}}, []),
    ],
)
def test_a_schema_becomes_one_object_that_keeps_all_its_fields(schema, properties, required):
    sent = portable(schema)
    assert (sent["type"], sent["properties"], sent.get("required", [])) == ("object", properties, required)
    assert sent.keys() <= {"type", "properties", "required", "$defs"}


@pytest.mark.parametrize("tool", BUILTIN_TOOLS.values(), ids=BUILTIN_TOOLS)
def test_a_plain_schema_is_sent_as_it_is(tool):
    assert portable(tool.spec.parameters) == tool.spec.parameters
