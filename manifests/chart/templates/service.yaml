apiVersion: v1
kind: Service
metadata:
  name: labfleet
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labfleet.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "labfleet.selector" . | nindent 4 }}
  ports:
    - { name: https, port: 8443, targetPort: https }
    - { name: metrics, port: 8080, targetPort: metrics }
