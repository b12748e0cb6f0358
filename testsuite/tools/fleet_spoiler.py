# SPDX-License-Identifier: GPL-2.0-or-later
"""fleet_spoiler.py URL: stands before that Prometheus on loopback, and prints its own port.

Below /HOW/N it spoils the Nth answer of each connection in that way, and passes the others on.
"""
import http.server
import sys
import urllib.request

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Spoiler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    count = 0

    def reply(self, status, body, missing=0):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + missing))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = missing > 0

    def do_POST(self):
        how, number = self.path.split("/")[-5:-3]
        form = self.rfile.read(int(self.headers["Content-Length"]))
        good = direct.open(sys.argv[1] + "/api/v1/query_range", form).read()
        self.count += 1
        if how == "token":
            allowed = self.headers["Authorization"] == "Bearer opensesame"
            self.reply(*((200, good) if allowed else (401, b"")))
        elif how == "tenant":
            allowed = self.headers["X-Scope-OrgID"] == "a|b" and self.headers["X-Other"] == "c"
            self.reply(*((200, good) if allowed else (401, b"no org id")))
        elif self.count != int(number):
            self.reply(200, good)
        elif how == "slow":
            self.rfile.read()  # until the client gives up
        else:
            self.reply(*{
                "dropped": (200, good[:-3], 3),
                "cut": (200, good[:-3]),
                "empty": (200, b""),
                "html": (200, b"<html>Sign in</html>"),
                "other": (200, b'{"status":"success","data":{}}'),
                "nan": (200, good.replace(b'"result":[', b'"result":[{"metric":{},"values":[[1,"NaN"]]},')),
                "gateway": (502, b"<html>Bad gateway</html>"),
            }[how])

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Spoiler)
print(server.server_port, flush=True)
server.serve_forever()
