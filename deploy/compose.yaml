# The whole cluster on one machine. docs/operators/moving.md says how to start it.
# For one server, use compose.single.yaml.
name: plaza

x-server: &server
  restart: unless-stopped

x-plaza: &plaza
  <<: *server
  build: {context: .., dockerfile: deploy/Dockerfile}
  stop_grace_period: 30s
  env_file: [{path: .env, required: false}]
  environment:
    PLAZA_BASE_URL: ${PLAZA_BASE_URL:?copy example.env to .env}
    PLAZA_SECRET_KEY: ${PLAZA_SECRET_KEY:?set it in .env}
    PLAZA_DATABASE_URL: postgres://plaza:${POSTGRES_PASSWORD:?set it in .env}@postgres/plaza?sslmode=disable
    PLAZA_REDIS_URL: redis://valkey:6379
    PLAZA_NATS_URL: nats://nats:4222
    PLAZA_OPENSEARCH_URL: http://opensearch:9200
    PLAZA_S3_URL: http://plaza:${S3_PASSWORD:?set it in .env}@s3:9000/plaza?public=${UPLOAD_URL:?set it in .env}
    PLAZA_TRUSTED_PROXIES: &nginx-address 172.29.84.2
  depends_on:
    postgres: {condition: service_healthy}
    valkey: {condition: service_healthy}
    s3: {condition: service_healthy}
    # Plaza works without these two until they answer.
    nats: {condition: service_started}
    opensearch: {condition: service_started}

services:
  nginx:
    <<: *server
    image: nginx:1.30.6-alpine
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:9000:9000"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    networks:
      default: {ipv4_address: *nginx-address}
    # It looks the others up when it starts, so it restarts when they are replaced.
    depends_on:
      web1: &upstream {condition: service_healthy, restart: true}
      web2: *upstream
      drops: *upstream
      s3: *upstream

  web1: &web
    <<: *plaza
    command: [serve, --role, web]
  web2: *web
  drops: *web
  worker:
    <<: *plaza
    command: [serve, --role, worker]

  postgres:
    <<: *server
    image: postgres:18.6
    command: [postgres, -c, max_connections=200] # each process of Plaza's takes up to 22
    shm_size: 256m
    environment:
      POSTGRES_USER: plaza
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck: &health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, plaza]
      interval: 5s
      start_period: 60s

  # It holds nothing that SQL cannot rebuild, but must not drop single keys by itself.
  valkey:
    <<: *server
    image: valkey/valkey:9.1.0
    command: [valkey-server, --save, "", --maxmemory, 1gb, --maxmemory-policy, noeviction]
    healthcheck:
      <<: *health
      test: [CMD, valkey-cli, ping]

  nats:
    <<: *server
    image: nats:2.12.15-alpine
    command: [--jetstream, --store_dir, /data]
    volumes: ["nats:/data"]

  opensearch:
    <<: *server
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true" # no port of it is published
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    volumes: ["opensearch:/usr/share/opensearch/data"]

  # SeaweedFS. Only its S3 port asks for the password, so the rest listens on the container's loopback.
  s3:
    <<: *server
    image: chrislusf/seaweedfs:4.18
    command:
      [server, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -volume.max=0, -master.volumeSizeLimitMB=1024,
       -master.volumePreallocate=false, -master.telemetry=false,
       -s3, -s3.ip.bind=0.0.0.0, -s3.port=9000, -s3.port.iceberg=0]
    environment:
      AWS_ACCESS_KEY_ID: plaza
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD}
    volumes: ["s3:/data"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9000/healthz"]

networks:
  default:
    ipam:
      # The others get their addresses from the upper half, so none can take nginx's.
      config: [{subnet: 172.29.84.0/24, ip_range: 172.29.84.128/25}]

volumes:
  postgres:
  nats:
  opensearch:
  s3:
