# Needs a custom metrics API, such as prometheus-adapter, that serves each pod's reqe_consumer_lag.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: reqe
  labels: { app.kubernetes.io/name: reqe }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: reqe }
  minReplicas: 2 # one can take over from the other
  maxReplicas: 4 # workers beyond the number of partitions read nothing
  metrics:
    - type: Pods
      pods:
        metric: { name: reqe_consumer_lag }
        target: { type: AverageValue, averageValue: 50k }
  # Each change pauses the group for a rebalance, so a short burst should not cause one.
  behavior:
    scaleUp: { stabilizationWindowSeconds: 120 }
    scaleDown: { stabilizationWindowSeconds: 900 }
