# A public site as one service. docs/operators/install.md says how to start it.
name: plaza-single

services:
  plaza:
    build: {context: .., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ["80:80", "443:443"]
    # The image's user has no privileges.
    sysctls: {net.ipv4.ip_unprivileged_port_start: 0}
    # Mail, backups and any other setting go into .env too.
    env_file: [{path: .env, required: false}]
    environment:
      PLAZA_DOMAIN: ${PLAZA_DOMAIN:?set it in .env}
    volumes: ["data:/data"]

volumes:
  data:
