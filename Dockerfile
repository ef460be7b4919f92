# docs/going-live.md says how to run this image. The build needs no settings.
FROM node:22-slim AS build
WORKDIR /app
ENV NEXT_TELEMETRY_DISABLED=1
COPY package.json package-lock.json ./
RUN npm ci
COPY . .
RUN npm run build

FROM node:22-slim
WORKDIR /app
ENV NODE_ENV=production HOSTNAME=0.0.0.0 PORT=3000
COPY --from=build --chown=node:node /app/.next/standalone ./
USER node
EXPOSE 3000
# Liveness: a restart would not mend the database, and a readiness check would keep it awake.
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/api/health/live').then((it) => process.exit(it.ok ? 0 : 1))"]
# Not through npm, so that SIGTERM reaches the server and it finishes its payments.
CMD ["node", "server.js"]
