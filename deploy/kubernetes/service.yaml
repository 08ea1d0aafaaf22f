apiVersion: v1
kind: Service
metadata:
  name: pointmsd
spec:
  selector:
    app.kubernetes.io/name: pointmsd
  ports:
    - name: http
      port: 80
      targetPort: http
