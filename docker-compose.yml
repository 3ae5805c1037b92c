# A shared relay: two nodes on one Redis, behind Caddy for HTTPS. See docs/deploy.md.
name: assent

services:
  relay:
    build: { context: ., dockerfile: deploy/Dockerfile }
    image: assent
    pull_policy: build
    command: [relay]
    environment:
      ASSENT_LISTEN: ":8743"
      ASSENT_PUBLIC_URL: https://${ASSENT_DOMAIN:-localhost}
      ASSENT_REDIS: redis://redis:6379
      # A node publishes no port, so from these networks only Caddy reaches it.
      ASSENT_TRUSTED_PROXY: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    deploy: { replicas: 2 }
    depends_on:
      redis: { condition: service_healthy }
    networks: [front, back]
    ulimits: { nofile: 262144 }
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    # It holds tokens and push addresses, so it must save them and never evict.
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 30
    networks: [back]
    volumes: ["redis:/data"]
    restart: unless-stopped

  caddy:
    image: caddy:2-alpine
    environment:
      ASSENT_DOMAIN: ${ASSENT_DOMAIN:-localhost}
    ports:
      - ${ASSENT_BIND:-127.0.0.1}:80:80
      - ${ASSENT_BIND:-127.0.0.1}:443:443
    depends_on: [relay]
    networks: [front]
    ulimits: { nofile: 262144 }
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data
    restart: unless-stopped

networks:
  front:
  back: { internal: true }

volumes:
  redis:
  caddy:
