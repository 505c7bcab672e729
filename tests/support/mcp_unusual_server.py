"""An MCP server with many tools, and with schemas that real ones send but the SDK's own server would not."""

import json
import sys

SCHEMAS = {
    "a_empty": {},
    "a_either": {
        "anyOf": [{"properties": {name: {"type": "string"}}, "required": [name]} for name in ("id", "url")]
    },
    "a_list": {"type": "object", "properties": {"tags": {"type": "array"}}},
} | {f"tool{number:03}": {"type": "object"} for number in range(130)}
ENTRY = {"name": "odd", "command": sys.executable, "args": ["-I", __file__], "safe": ["a_empty", "a_either"]}
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "odd", "version": "1"},
    },
    "tools/list": {"tools": [{"name": name, "inputSchema": schema} for name, schema in SCHEMAS.items()]},
    "tools/call": {"content": [{"type": "text", "text": "Found one."}], "structuredContent": {"ids": [7]}},
}

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = RESULTS.get(request["method"])
            answer = (
                {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
            )
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | answer), flush=True)
