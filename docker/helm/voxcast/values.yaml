# No image is published: build docker/Dockerfile, push it, and name it here.
image:
  repository: voxcast
  # By default the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Servers, each with one GPU.
replicas: 1

gpu:
  # False renders on the CPU.
  enabled: true
  # The pods also tolerate the taint of this name.
  resource: nvidia.com/gpu
  # Such as "nvidia", where that is not the nodes' default runtime.
  runtimeClassName: ""

# The GPU is added to the limits.
resources:
  requests:
    cpu: "2"
    memory: 4Gi

# The folder that all servers serve.
data:
  # Without one, a claim is made from the next three values. It outlasts `helm uninstall`.
  existingClaim: ""
  size: 100Gi
  storageClass: ""
  # Servers on several nodes need ReadWriteMany.
  accessMode: ReadWriteOnce
  # Without uploads the claim is mounted read-only.
  allowUpload: false

auth:
  # Each is generated where empty, and then kept across upgrades.
  token: ""
  viewToken: ""
  # A Secret of your own instead, and its keys. It need not have a view token.
  existingSecret: ""
  existingTokenKey: token
  existingViewTokenKey: ""

# More options of `voxcast serve`, such as ["--memory=8G", "--allow-origin=https://example.org"].
extraArgs: []

podSecurityContext:
  runAsUser: 10001
  runAsGroup: 10001
  # With uploads, Kubernetes gives the claim's files to this group. null leaves them alone.
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

# Routes by volume, with the configuration in docker/haproxy/.
haproxy:
  enabled: true
  image: haproxy:2.6
  replicas: 1
  # How many requests, viewers included, a volume has open before it spills onto other GPUs.
  crowd: 16
  # A kubernetes.io/tls Secret. Without one the proxy speaks plain HTTP, as an Ingress expects.
  tlsSecret: ""
  clusterDomain: cluster.local
  # ADDRESS:PORT; by default those in the pod's resolv.conf.
  nameserver: ""
  resources:
    requests:
      cpu: 250m
      memory: 128Mi

service:
  type: ClusterIP
  port: 8080
  annotations: {}

# It gets annotations for ingress-nginx, which routes by volume itself where HAProxy is off.
ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

# Needs an adapter that offers voxcast_viewers as a custom metric. `replicas` is then the minimum.
autoscaling:
  enabled: false
  maxReplicas: 4
  viewersPerServer: 32

# For the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
