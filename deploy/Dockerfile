# From the repository's root: docker build -f deploy/Dockerfile -t assent .
FROM --platform=$BUILDPLATFORM node:22-alpine AS app
WORKDIR /src/web
COPY web/package.json web/package-lock.json ./
RUN npm ci --ignore-scripts
COPY web/ ./
RUN npm run build

FROM --platform=$BUILDPLATFORM golang:1.26-alpine AS program
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=app /src/web/dist/ web/dist/
ARG TARGETARCH
RUN version=$(sed -n 's/^VERSION := //p' Makefile) && mkdir -p /out/data && \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -tags "$(paste -sd, setup/builtin/tags)" -ldflags "-s -w -X main.version=$version" -o /out/assent ./cmd/assent

# Hermes with a host beside it: add --target hermes.
FROM nousresearch/hermes-agent:latest AS hermes
COPY --from=program /out/assent /usr/local/bin/assent
COPY --chmod=755 deploy/hermes/with-assent /usr/local/bin/with-assent
ENV ASSENT_HOME=/opt/data/assent
CMD ["with-assent", "hermes", "gateway", "run"]

# The program alone, with the certificates that the push services are checked against.
FROM scratch
COPY --from=program /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=program /out/assent /usr/local/bin/assent
COPY --from=program --chown=65532:65532 /out/data /data
USER 65532:65532
ENV PATH=/usr/local/bin ASSENT_HOME=/data ASSENT_LISTEN=:8743
EXPOSE 8743
ENTRYPOINT ["assent"]
CMD ["relay"]
