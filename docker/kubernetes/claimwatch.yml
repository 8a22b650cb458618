# An example. Set your own image and broker, and create the secret:
#   kubectl create secret generic claimwatch --from-literal=username=claimwatch --from-file=password --from-file=page-token
# Then add evidence: kubectl exec deploy/claimwatch-verify -- claimwatch evidence add simplewiki
apiVersion: v1
kind: ConfigMap
metadata: {name: claimwatch}
data:
  CLAIMWATCH_BROKER: kafka.example:9093
  CLAIMWATCH_SECURITY_PROTOCOL: SASL_SSL
  CLAIMWATCH_SASL_MECHANISM: SCRAM-SHA-512
  CLAIMWATCH_SASL_USERNAME: claimwatch
  CLAIMWATCH_SASL_PASSWORD_FILE: /run/secrets/claimwatch/password
  CLAIMWATCH_PAGE_TOKEN_FILE: /run/secrets/claimwatch/page-token
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: claimwatch}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 50Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: claimwatch-triage}
spec:
  selector:
    matchLabels: {app: claimwatch, role: triage}
  template:
    metadata:
      labels: {app: claimwatch, role: triage}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      terminationGracePeriodSeconds: 40
      # Without this, a Service named claimwatch would set CLAIMWATCH_PORT.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: triage
          image: claimwatch
          args: [serve, --role, triage]
          envFrom: [{configMapRef: {name: claimwatch}}]
          resources:
            requests: {cpu: "2", memory: 600Mi}
            limits: {cpu: "2"}
          startupProbe: {httpGet: {path: /livez, port: 9464}, periodSeconds: 5, failureThreshold: 24}
          readinessProbe: {httpGet: {path: /readyz, port: 9464}}
          livenessProbe: {httpGet: {path: /livez, port: 9464}, periodSeconds: 30, failureThreshold: 8}
          volumeMounts:
            - {name: shared, subPath: models, mountPath: /models}
            - {name: secrets, mountPath: /run/secrets/claimwatch, readOnly: true}
            - {name: home, mountPath: /home/claimwatch}
      volumes:
        - {name: home, emptyDir: {}}  # keeps each record's crash count across container restarts
        - {name: shared, persistentVolumeClaim: {claimName: claimwatch}}
        - {name: secrets, secret: {secretName: claimwatch}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: claimwatch-verify}
spec:
  selector:
    matchLabels: {app: claimwatch, role: verify}
  template:
    metadata:
      labels: {app: claimwatch, role: verify}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9465"}
    spec:
      terminationGracePeriodSeconds: 40
      # Without this, a Service named claimwatch would set CLAIMWATCH_PORT.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: verify
          image: claimwatch
          args: [serve, --role, verify]
          envFrom: [{configMapRef: {name: claimwatch}}]
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2"}
          startupProbe: {httpGet: {path: /livez, port: 9465}, periodSeconds: 5, failureThreshold: 24}
          readinessProbe: {httpGet: {path: /readyz, port: 9465}}
          livenessProbe: {httpGet: {path: /livez, port: 9465}, periodSeconds: 30, failureThreshold: 8}
          volumeMounts:
            - {name: shared, subPath: models, mountPath: /models}
            - {name: shared, subPath: evidence, mountPath: /evidence}
            - {name: secrets, mountPath: /run/secrets/claimwatch, readOnly: true}
            - {name: home, mountPath: /home/claimwatch}
      volumes:
        - {name: home, emptyDir: {}}  # keeps each record's crash count across container restarts
        - {name: shared, persistentVolumeClaim: {claimName: claimwatch}}
        - {name: secrets, secret: {secretName: claimwatch}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: claimwatch-monitor}
spec:
  # Two monitors would each raise every alert, so an update stops the old pod first.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: claimwatch, role: monitor}
  template:
    metadata:
      labels: {app: claimwatch, role: monitor}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9466"}
    spec:
      terminationGracePeriodSeconds: 40
      # Without this, a Service named claimwatch would set CLAIMWATCH_PORT.
      enableServiceLinks: false
      securityContext: {runAsNonRoot: true, fsGroup: 10001}
      containers:
        - name: monitor
          image: claimwatch
          args: [serve, --role, monitor]
          envFrom: [{configMapRef: {name: claimwatch}}]
          resources:
            requests: {cpu: "1", memory: 1500Mi}
            limits: {cpu: "1"}
          startupProbe: {httpGet: {path: /livez, port: 9466}, periodSeconds: 5, failureThreshold: 24}
          readinessProbe: {httpGet: {path: /readyz, port: 9466}}
          livenessProbe: {httpGet: {path: /livez, port: 9466}, periodSeconds: 30, failureThreshold: 8}
          volumeMounts:
            - {name: shared, subPath: models, mountPath: /models}
            - {name: secrets, mountPath: /run/secrets/claimwatch, readOnly: true}
      volumes:
        - {name: shared, persistentVolumeClaim: {claimName: claimwatch}}
        - {name: secrets, secret: {secretName: claimwatch}}
---
apiVersion: v1
kind: Service
metadata: {name: claimwatch-page}
spec:
  selector: {app: claimwatch, role: monitor}
  ports: [{port: 9466}]
