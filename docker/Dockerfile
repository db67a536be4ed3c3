# Run this from the repository's root: docker build -f docker/Dockerfile -t voxcast .
ARG BASE=nvidia/cuda:13.0.2-base-ubuntu24.04

FROM nvidia/cuda:13.0.2-devel-ubuntu24.04 AS toolkit

# The build uses NVIDIA's toolkit on the distribution that CI tests. The archive also runs on newer ones.
FROM debian:12 AS build
# Name an architecture, such as 120, to get machine code for a GPU that would otherwise compile the PTX.
ARG CUDAARCHS
WORKDIR /src
COPY . .
RUN --mount=type=bind,from=toolkit,source=/usr/local/cuda-13.0,target=/usr/local/cuda \
    --mount=type=cache,target=/root/.cache/ccache \
    scripts/package -DVOXCAST_REQUIRE_CUDA=ON

FROM ${BASE}
# "libegl-mesa0 libgl1-mesa-dri" lets the CPU back end draw meshes.
ARG PACKAGES=""
RUN --mount=type=bind,from=build,source=/src,target=/src \
    /src/docker/install-runtime /src/build/voxcast-*.tar.gz "$PACKAGES"
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics \
    VOXCAST_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["voxcast", "health"]
ENTRYPOINT ["voxcast"]
CMD ["serve", "/data"]
