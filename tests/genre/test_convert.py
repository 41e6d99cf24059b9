"""The conversion of musicnn's checkpoints, on narrow copies of its networks with random weights and dead filters."""

import json
import zipfile
from itertools import count

import numpy as np
import pytest

from tonearm_genre.features import MEL_BANDS, NETWORK_FILE, PATCH_FRAMES
from tonearm_genre.tags import TAGS
from tonearm_genre.training.convert import convert
from tonearm_genre.training.pruning import MSD_POOLS, NORM_EPSILON
from tonearm_shared.models.onnx import open_session

tf = pytest.importorskip("tensorflow").compat.v1

FILTERS, LIVE_FILTERS = 12, 4


class Layers:
    """TensorFlow 1's layers, with the names that it gave their weights."""

    def __init__(self):
        self.rng, self.counts, self.variables = np.random.default_rng(0), {}, {}

    def named(self, kind):
        index = next(self.counts.setdefault(kind, count()))
        return f"{kind}_{index}" if index else kind

    def weights(self, layer, **values):
        made = {f"{layer}/{name}": tf.Variable(value.astype(np.float32)) for name, value in values.items()}
        self.variables |= made
        return made.values()

    def norm(self, x):
        names = "moving_mean", "moving_variance", "beta", "gamma"
        values = dict(zip(names, self.rng.uniform(0.5, 1, (4, x.shape[-1])), strict=True))
        return tf.nn.batch_normalization(x, *self.weights(self.named("batch_normalization"), **values), NORM_EPSILON)

    def linear(self, name, *shape, live=np.inf):
        kernel = self.rng.normal(0, np.prod(shape[:-1]) ** -0.5, shape) * (np.arange(shape[-1]) < live)
        return self.weights(name, kernel=kernel, bias=self.rng.normal(0, 0.1, shape[-1]))

    def conv(self, x, size, padding, name=None):
        kernel, bias = self.linear(name or self.named("conv2d"), *size, x.shape[-1], FILTERS, live=LIVE_FILTERS)
        return self.norm(tf.nn.relu(tf.nn.conv2d(x, kernel, 1, padding) + bias))

    def dense(self, x, units):
        kernel, bias = self.linear(self.named("dense"), x.shape[-1], units)
        return x @ kernel + bias


def musicnn(layers, x):
    padding = [[0, 0], [3, 3], [0, 0], [0, 0]]
    front = [layers.conv(x, (7, bands), padding) for bands in (38, 67)]
    front += [layers.conv(x, (frames, 1), "SAME") for frames in (128, 64, 32)]
    maps = [tf.concat([tf.reduce_max(each, 2) for each in front], 2)]
    for index in range(3):
        found = layers.conv(maps[-1][..., None], (7, maps[-1].shape[2]), padding)[:, :, 0]
        maps.append(found + maps[-1] if index else found)
    stacked = tf.concat(maps, 2)
    pooled = tf.reshape(tf.stack([tf.reduce_max(stacked, 1), tf.reduce_mean(stacked, 1)], 2), [1, -1])
    return layers.norm(tf.nn.relu(layers.dense(layers.norm(pooled), FILTERS)))


def vgg(layers, x):
    for index, (window, strides) in enumerate([*MSD_POOLS, ([4, 4], [4, 4])], start=1):
        x = tf.nn.max_pool2d(layers.conv(x, (3, 3), "SAME", f"{index}CNN"), window, strides, "VALID")
    return tf.reshape(x, [1, -1])


def save_checkpoint(network, folder):
    with tf.Graph().as_default(), tf.Session() as session, tf.name_scope("model"):
        layers, patch = Layers(), tf.placeholder(tf.float32, [1, PATCH_FRAMES, MEL_BANDS])
        tf.placeholder(tf.bool, name="Placeholder_2")  # whether it is training
        tf.sigmoid(layers.dense(network(layers, layers.norm(patch[..., None])), len(TAGS)))
        session.run(tf.global_variables_initializer())
        tf.train.Saver(layers.variables).save(session, f"{folder}/")


def test_the_converted_graph_gives_the_tags_of_the_checkpoints(tmp_path):
    with zipfile.ZipFile(wheel := tmp_path / "musicnn.whl", "w") as archive:
        archive.writestr("musicnn-0.1.0.dist-info/LICENSE.md", "ISC")
        for network in (musicnn, vgg):
            save_checkpoint(network, folder := tmp_path / f"MSD_{network.__name__}")
            for file in folder.iterdir():
                archive.write(file, f"musicnn/{folder.name}/{file.name}")
    convert(wheel, tmp_path)
    golden = json.loads((tmp_path / "musicnn/golden.json").read_text())
    patch = 3 * np.random.default_rng(golden["seed"]).random((1, PATCH_FRAMES, MEL_BANDS), np.float32)
    (tags,) = open_session(tmp_path / "musicnn" / NETWORK_FILE).run(["tags"], {"patch": patch})
    assert tags[0] == pytest.approx(golden["tags"], abs=1e-4)
    assert tags.std() > 0.05
