# Scales triage and verify on their consumer groups' lag. Requires KEDA.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: claimwatch}
spec:
  secretTargetRef:
    - {parameter: username, name: claimwatch, key: username}
    - {parameter: password, name: claimwatch, key: password}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: claimwatch-triage}
spec:
  scaleTargetRef: {name: claimwatch-triage}
  minReplicaCount: 1
  maxReplicaCount: 4 # the number of partitions
  triggers:
    - type: kafka
      authenticationRef: {name: claimwatch}
      metadata:
        bootstrapServers: kafka.example:9093
        consumerGroup: claimwatch-triage
        lagThreshold: "30000" # about 20 seconds of work for one worker
        offsetResetPolicy: earliest
        sasl: scram_sha512
        tls: enable
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: claimwatch-verify}
spec:
  scaleTargetRef: {name: claimwatch-verify}
  minReplicaCount: 1
  maxReplicaCount: 4 # the number of partitions
  triggers:
    - type: kafka
      authenticationRef: {name: claimwatch}
      metadata:
        bootstrapServers: kafka.example:9093
        consumerGroup: claimwatch-verify
        lagThreshold: "600" # about 20 seconds of work for one worker
        offsetResetPolicy: earliest
        sasl: scram_sha512
        tls: enable
