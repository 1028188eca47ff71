# Runs one scenario or one judge.
ARG NODE_IMAGE=node:24-bookworm-slim

# An empty directory for COPY --chown, as in the server's Dockerfile.
FROM scratch AS directories
WORKDIR /labfleet/spool

FROM ${NODE_IMAGE}
COPY --from=directories --chown=10001:10001 /labfleet/ /labfleet/
COPY --chown=10001:10001 . /opt/labfleet/
USER 10001:10001
ENTRYPOINT ["node", "/opt/labfleet/main.cjs"]
