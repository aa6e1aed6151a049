# From the top of the repository: docker build --file deploy/Dockerfile --tag sloprobe:0.1.0 .

FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN scripts/build && strip build/sloprobe && scripts/runtime-packages build/sloprobe > packages

FROM debian:12-slim
COPY --from=build /src/packages /tmp/packages
RUN apt-get update \
    && xargs apt-get install --yes --no-install-recommends ca-certificates tzdata < /tmp/packages \
    && rm -rf /var/lib/apt/lists/* /tmp/packages \
    && install -d -o 65532 -g 65532 /var/lib/sloprobe
COPY --from=build /src/build/sloprobe /usr/local/bin/sloprobe
COPY LICENSE /usr/share/doc/sloprobe/LICENSE

# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
WORKDIR /etc/sloprobe
ENV SLOPROBE_STORAGE_PATH=/var/lib/sloprobe
VOLUME /var/lib/sloprobe
EXPOSE 9115
ENTRYPOINT ["/usr/local/bin/sloprobe"]
