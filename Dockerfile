# smelt for CI systems other than GitHub Actions:
#   docker build --tag smelt .
#   docker run --rm --volume "$PWD:/project:ro" smelt smelt explain --diff --markdown
FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /opt/source
COPY requirements.lock requirements-dev.lock ./
RUN python -m venv /opt/smelt && /opt/smelt/bin/pip install --no-deps --requirement requirements.lock
COPY pyproject.toml README.md LICENSE ./
COPY smelt smelt
COPY templates templates
RUN /opt/smelt/bin/pip install --constraint requirements-dev.lock ".[postgres,trino]"
# A mounted checkout belongs to another user, and git libraries refuse that unless told otherwise.
# The setting is not under $HOME, which CI systems replace.
RUN mkdir -p /opt/smelt/config/git && printf '[safe]\n\tdirectory = *\n' > /opt/smelt/config/git/config

FROM python:3.11-slim
# Graphviz, which lays out the page, needs these.
RUN apt-get update && apt-get install --yes --no-install-recommends \
    libexpat1 libglib2.0-0 libxext6 libxrender1 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/smelt /opt/smelt
ENV PATH=/opt/smelt/bin:$PATH XDG_CONFIG_HOME=/opt/smelt/config
USER 10001:10001
WORKDIR /project
CMD ["smelt", "--help"]
