"""all-MiniLM-L6-v2 on loopback, as an OpenAI-compatible /v1/embeddings.

It needs two packages that the product does not: pip install onnxruntime 'tokenizers<1'
"""

from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer

from adapters.llm.embeddings import EmbeddingClient
from bot.domain.settings import Endpoint

MODEL = "all-MiniLM-L6-v2"
REPOSITORY = f"Xenova/{MODEL}"  # the ONNX export of the sentence-transformers model


def load_model():
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model.onnx"), options)

    def embed(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()

    return embed


@asynccontextmanager
async def served():
    """The product's own client, pointed at the model."""
    embed = load_model()

    async def embeddings(request):
        texts = (await request.json())["input"]
        rows = [{"index": index, "embedding": embed(text)} for index, text in enumerate(texts)]
        return web.json_response({"data": rows})

    app = web.Application()
    app.router.add_post("/v1/embeddings", embeddings)
    async with TestServer(app) as server:
        client = EmbeddingClient(Endpoint(id=MODEL, base_url=str(server.make_url("/v1"))))
        try:
            yield client
        finally:
            await client.close()
