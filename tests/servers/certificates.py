"""A throwaway certificate authority, with one certificate for servers and one for a client."""

import subprocess

_NEW = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]


class Certificates:
    """The server's is good for 127.0.0.1 only, and the client's is for CN=reqe."""

    def __init__(self, folder):
        self._folder = folder
        self.authority, authority_key = self._issue("authority")
        signed = ["-CA", self.authority, "-CAkey", authority_key, "-addext", "basicConstraints=CA:FALSE"]
        self.server, self.server_key = self._issue(
            "server", *signed, "-addext", "subjectAltName=IP:127.0.0.1"
        )
        self.client, self.client_key = self._issue("reqe", *signed)

    def _issue(self, name, *options):
        certificate, key = self._folder / f"{name}.crt", self._folder / f"{name}.key"
        command = [*_NEW, "-subj", f"/CN={name}", "-out", certificate, "-keyout", key, *options]
        subprocess.run(command, check=True, capture_output=True)
        return certificate, key
