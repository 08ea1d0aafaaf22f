ARG GO_IMAGE=golang:1.27-bookworm
ARG NODE_IMAGE=node:26-bookworm-slim
ARG MICROMAMBA_IMAGE=mambaorg/micromamba:2

# Both building stages run on the builder's own CPU, so another architecture needs no emulator.
FROM --platform=$BUILDPLATFORM $NODE_IMAGE AS onnxruntime
ARG TARGETARCH
COPY scripts/fetch-onnxruntime /
RUN /fetch-onnxruntime linux/$TARGETARCH /libonnxruntime.so.1

FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
ARG TARGETARCH
RUN if [ $TARGETARCH = $(go env GOHOSTARCH) ]; then ln -s $(command -v gcc) /usr/local/bin/target-cc; else \
      apt-get update && apt-get install -y --no-install-recommends crossbuild-essential-$TARGETARCH && \
      ln -s /usr/bin/$(dpkg-architecture -a$TARGETARCH -qDEB_HOST_GNU_TYPE)-gcc /usr/local/bin/target-cc; \
    fi
# The C runtime that the binary and ONNX Runtime link to, with its licences, and the CAs for an OTLP collector behind TLS.
RUN mkdir -p /out/lib /out/etc/ssl/certs && ln -s lib /out/lib64 && \
    case $TARGETARCH in amd64) loader=ld-linux-x86-64.so.2 ;; arm64) loader=ld-linux-aarch64.so.1 ;; esac && \
    for library in $loader libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 libresolv.so.2 librt.so.1 libgcc_s.so.1 libstdc++.so.6; do \
      cp $(target-cc -print-file-name=$library) /out/lib/ || exit; \
    done && \
    for package in libc6 libstdc++6; do install -D -m 644 /usr/share/doc/$package/copyright /out/opt/pointmsd/licenses/$package/copyright || exit; done && \
    cp /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=1 GOARCH=$TARGETARCH CC=target-cc make package PACKAGE=/out/opt/pointmsd LIBRARY= VERSION=$VERSION

# For a GPU: docker build --target cuda. The container runtime brings the driver.
FROM $MICROMAMBA_IMAGE AS cuda
USER root
RUN CONDA_OVERRIDE_CUDA=12.9 micromamba create --yes --channel conda-forge --prefix /opt/cuda \
      'onnxruntime-cpp=1.26.0=*cuda129' cuda-cudart libcublas libcufft 'cudnn=9' && micromamba clean --all --yes
COPY --from=build /out/opt/pointmsd /opt/pointmsd
ENV PATH=/opt/pointmsd:/usr/bin POINTMSD_ADDR=:8080 POINTMSD_DEVICE=cuda POINTMSD_ONNXRUNTIME=/opt/cuda/lib/libonnxruntime.so.1 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["pointmsd", "health"]
ENTRYPOINT ["pointmsd"]
CMD ["serve"]

FROM scratch
COPY --from=onnxruntime /libonnxruntime.so.1 /opt/pointmsd/
COPY --from=build /out/ /
ENV PATH=/opt/pointmsd POINTMSD_ADDR=:8080
USER 65532:65532
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["pointmsd", "health"]
ENTRYPOINT ["pointmsd"]
CMD ["serve"]
