# From the repository's root: docker build -f deploy/docker/Dockerfile -t reqe .
FROM python:3.13-slim AS build
RUN python -m venv /opt/reqe
ENV PATH=/opt/reqe/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY requirements.lock .
RUN pip install --require-hashes --only-binary :all: -r requirements.lock
COPY . .
RUN pip install --no-deps . && NUMBA_CACHE_DIR=/opt/reqe/numba python deploy/docker/warm_cache.py

FROM python:3.13-slim
COPY --from=build /opt/reqe /opt/reqe
COPY deploy/docker/entrypoint.sh /opt/reqe/
ENV PATH=/opt/reqe/bin:$PATH NUMBA_CACHE_DIR=/tmp/numba REQE_METRICS_HOST=0.0.0.0
USER 10001:10001
EXPOSE 9464
HEALTHCHECK --start-period=1m \
  CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]
ENTRYPOINT ["/opt/reqe/entrypoint.sh"]
CMD ["run"]
