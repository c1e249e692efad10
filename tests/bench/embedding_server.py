"""Serves all-MiniLM-L6-v2 as an OpenAI-compatible embeddings endpoint on loopback, for `tests.bench.quality`.

pip install onnxruntime 'tokenizers<0.23' numpy huggingface_hub
python tests/bench/embedding_server.py 8091
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"

tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
tokenizer.enable_truncation(256)
tokenizer.enable_padding()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)


def embed(texts):
    encoded = tokenizer.encode_batch(texts)
    ids, mask = numpy.array([e.ids for e in encoded]), numpy.array([e.attention_mask for e in encoded])
    states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
    return (states * mask[..., None]).sum(axis=1).tolist()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        body = json.dumps({"data": [{"index": n, "embedding": vector} for n, vector in enumerate(embed(texts))]})
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
