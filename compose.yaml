# Reads its settings from a file named .env beside it; docs/self-hosting.md has one to copy.
name: brainmod

services:
  brainmod:
    build: .
    restart: unless-stopped
    read_only: true
    stop_grace_period: 15s
    # Put a proxy that ends TLS in front of this port.
    ports: ["127.0.0.1:7420:7420"]
    env_file: .env
    environment:
      BRAINMOD_PUBLIC_URL: ${BRAINMOD_PUBLIC_URL:?set it in .env}
      BRAINMOD_NO_EMBEDDED: "true"
      BRAINMOD_DATABASE_URL: postgres://brainmod@postgres/brainmod?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      BRAINMOD_REDIS_URL: redis://redis:6379
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: brainmod
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By address, since the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, brainmod]
      interval: 5s
      retries: 24

  redis:
    image: redis:8
    restart: unless-stopped
    # Daemons send again whatever Redis loses, so it keeps nothing on disk.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
