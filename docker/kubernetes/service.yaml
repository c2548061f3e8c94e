apiVersion: v1
kind: Service
metadata:
  name: rotordx
spec:
  selector:
    app.kubernetes.io/name: rotordx
  ports:
    - name: http
      port: 8000
      targetPort: http
