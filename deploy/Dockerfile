# From the repository's root: docker build -f deploy/Dockerfile -t plaza .
FROM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
RUN CGO_ENABLED=0 go build -trimpath -tags nodynamic -o /plaza ./cmd/plaza
COPY scripts/licences scripts/
RUN CGO_ENABLED=0 GOFLAGS=-tags=nodynamic scripts/licences >/THIRD-PARTY-LICENCES.txt

FROM debian:13.6-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl ffmpeg \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 plaza \
 && install -d -o plaza -g plaza -m 700 /data
COPY --from=build /plaza /usr/local/bin/plaza
COPY --from=build /THIRD-PARTY-LICENCES.txt /usr/share/doc/plaza/
COPY NOTICES.md /usr/share/doc/plaza/
USER plaza
ENV PLAZA_DATA=/data PLAZA_LISTEN=:8080
VOLUME /data
EXPOSE 80 443 8080
HEALTHCHECK --interval=10s --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["plaza"]
CMD ["serve"]
