FROM node:22-bookworm-slim AS node

FROM rust:1.95-bookworm AS build
# build.rs builds the console with npm.
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /source
COPY . .
# To build.rs a missing console is only a warning.
RUN cargo build --release --locked \
    && ls target/release/build/claimdesk-*/out/console/index.html

# The programs that render overlays and charts, from their makers' releases. The image is for its curl.
FROM rust:1.95-bookworm AS programs
ARG KUSTOMIZE_VERSION=5.8.1
ARG HELM_VERSION=4.2.0
WORKDIR /programs
COPY deploy/image/programs.sha256 .
RUN arch=$(dpkg --print-architecture) \
    && kustomize=kustomize_v${KUSTOMIZE_VERSION}_linux_$arch.tar.gz \
    && helm=helm-v$HELM_VERSION-linux-$arch.tar.gz \
    && curl -fsSLO "https://github.com/kubernetes-sigs/kustomize/releases/download/kustomize%2Fv$KUSTOMIZE_VERSION/$kustomize" \
    && curl -fsSLO "https://get.helm.sh/$helm" \
    && grep -F "$kustomize" programs.sha256 | sha256sum -c \
    && grep -F "$helm" programs.sha256 | sha256sum -c \
    && tar -xzf "$kustomize" --no-same-owner kustomize \
    && tar -xzf "$helm" --no-same-owner --strip-components=1 "linux-$arch/helm"

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --user-group --create-home --home-dir /var/lib/claimdesk claimdesk
COPY --from=build /source/target/release/claimdesk /usr/local/bin/
COPY --from=programs /programs/kustomize /programs/helm /usr/local/bin/
# A number, so that Kubernetes can tell that it is not root.
USER 65532
RUN kustomize version && helm version
ENV CLAIMDESK_LISTEN=0.0.0.0:8080 CLAIMDESK_DATA_DIR=/var/lib/claimdesk
EXPOSE 8080
ENTRYPOINT ["claimdesk"]
CMD ["serve", "--config", "/etc/claimdesk/claimdesk.toml"]
