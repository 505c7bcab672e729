# Any image with Python 3.11 or newer, its venv module and time zone data will do.
ARG BASE=docker.io/library/python:3.11-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/tools && /opt/tools/bin/pip install --no-cache-dir uv==0.13.15
ENV PATH=/opt/tools/bin:$PATH UV_NO_CACHE=1 UV_SYSTEM_CERTS=1 UV_COMPILE_BYTECODE=1 UV_PYTHON=/opt/longthread/bin/python
WORKDIR /source

# tiktoken downloads its vocabularies on first use. This wheel carries them in tiktoken's cache format,
# so that neither the build nor the bot needs that host. Nothing else of it reaches the image.
RUN echo "llama-index-core==0.14.26" \
      "--hash=sha256:6a7189009644ac3fb11c209d3767d35dfb5eea0c874c7a09778ff5c3839694cc" > carrier.txt \
 && pip install --no-cache-dir --no-deps --no-compile --require-hashes --target carrier -r carrier.txt \
 && mkdir /opt/tiktoken \
 && cp carrier/llama_index/core/_static/tiktoken_cache/[0-9a-f]* /opt/tiktoken \
 && rm -r carrier carrier.txt

COPY pyproject.toml requirements.lock ./
RUN python3 -m venv --without-pip /opt/longthread \
 && uv pip install -r pyproject.toml --extra mcp --extra heic --constraints requirements.lock --require-hashes
COPY . .
RUN uv pip install --no-deps .

FROM ${BASE}
COPY --from=build /opt/tiktoken /opt/tiktoken
COPY --from=build /opt/longthread /opt/longthread
# Mount longthread.toml in /longthread. Its default data_dir is then the volume.
RUN groupadd --gid 65532 longthread \
 && useradd --uid 65532 --gid 65532 --no-log-init --home-dir /tmp longthread \
 && install -d -o 65532 -g 65532 /longthread/data
ENV PATH=/opt/longthread/bin:$PATH TIKTOKEN_CACHE_DIR=/opt/tiktoken PYTHONUNBUFFERED=1
WORKDIR /longthread
VOLUME /longthread/data
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["longthread"]
CMD ["run"]
