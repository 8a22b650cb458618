# Verification on an NVIDIA GPU with driver 580 or later:
# docker compose -f docker/compose.yml -f docker/compose.gpu.yml up --build
services:
  verify:
    image: claimwatch:cuda
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: {DEVICE: cuda}
    environment:
      CLAIMWATCH_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
