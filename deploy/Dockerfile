# UNTESTED: this has never been built by a Docker engine. docs/containers.md says what was checked.
# From the repository's root: docker build -f deploy/Dockerfile -t spine .

FROM node:22-trixie AS console
WORKDIR /src
COPY console console
COPY graphql graphql
COPY schema.graphql .
COPY app/web app/web
RUN python3 console/build.py

FROM python:3.11-slim-trixie AS build
WORKDIR /src
COPY . .
# The wheel's build hook finds this up to date, and so needs no Node.js.
COPY --from=console /src/app/web/bundle app/web/bundle
RUN python -m venv /opt/spine && /opt/spine/bin/pip install --no-cache-dir -c constraints.txt ".[traces]"

FROM python:3.11-slim-trixie
# `spine backup` and `spine restore` need the programs of the server's major version.
ARG POSTGRES_MAJOR=18
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-common \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install -y --no-install-recommends "postgresql-client-$POSTGRES_MAJOR" \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home spine
COPY --from=build /opt/spine /opt/spine
ENV PATH=/opt/spine/bin:$PATH
USER 10001
WORKDIR /home/spine
EXPOSE 8000
ENTRYPOINT ["spine"]
CMD ["api", "--host", "0.0.0.0"]
