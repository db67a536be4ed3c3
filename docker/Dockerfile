# Run this from the repository's root: docker build -f docker/Dockerfile -t voxcast .
# It uses nothing of BuildKit's, which the Docker of Debian 12 and of Ubuntu 24.04 lacks or leaves off.
ARG TOOLKIT=nvidia/cuda:13.0.2-devel-ubuntu24.04
# NVIDIA's base images refuse to start under an older driver, where voxcast can say why and use the CPU.
ARG BASE=debian:12-slim

FROM ${TOOLKIT} AS toolkit
# Most of the toolkit's gigabytes are libraries that voxcast does not use.
RUN mkdir /toolkit && tar -C /usr/local/cuda/ -cf - --exclude='libcublas*' --exclude='libcufft*' \
    --exclude='libcurand*' --exclude='libcusolver*' --exclude='libcusparse*' --exclude='libnpp*' \
    --exclude='libnvJitLink*' --exclude='libnvrtc*' . | tar -C /toolkit -xf -

# The build uses NVIDIA's toolkit on the distribution that CI tests. The archive also runs on newer ones.
FROM debian:12 AS build
COPY --from=toolkit /toolkit /usr/local/cuda
WORKDIR /src
# The packages come first, so that a change to the sources does not fetch them again.
COPY scripts/setup scripts/
COPY web/.npmrc web/package.json web/package-lock.json web/
RUN scripts/setup build package
COPY . .
# Name an architecture, such as 89, to build for that GPU alone, which is quicker.
ARG CUDAARCHS
RUN scripts/package -DVOXCAST_REQUIRE_CUDA=ON && mkdir /opt/voxcast \
    && tar -xzf build/voxcast-*.tar.gz -C /opt/voxcast --strip-components=1 --no-same-owner

FROM ${BASE}
COPY docker/install-runtime /tmp/
# "libegl-mesa0 libgl1-mesa-dri" lets the CPU back end draw meshes.
ARG PACKAGES=""
RUN /tmp/install-runtime "$PACKAGES" && rm /tmp/install-runtime
COPY --from=build /opt/voxcast /opt/voxcast
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics \
    VOXCAST_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["voxcast", "health"]
ENTRYPOINT ["voxcast"]
CMD ["serve", "/data"]
