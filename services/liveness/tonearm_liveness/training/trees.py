"""XGBoost's trees as an ONNX graph. Importing XGBoost would cost a server seconds, and bring scikit-learn with it."""

import json
import math
from collections import defaultdict
from typing import Any

import xgboost
from onnx import TensorProto, helper


def trees_to_onnx(booster: xgboost.Booster) -> bytes:
    """A graph from `features` (rows, columns) to the probability of the positive class (rows, 1)."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    (base,) = json.loads(learner["learner_model_param"]["base_score"])
    fields: dict[str, list[Any]] = defaultdict(list)
    for number, tree in enumerate(learner["gradient_booster"]["model"]["trees"]):
        reached = [0]  # pruning leaves dead nodes in the arrays
        for node in reached:
            left, right, value = (tree[key][node] for key in ("left_children", "right_children", "split_conditions"))
            is_leaf = left < 0
            entry = {
                "nodes_treeids": number,
                "nodes_nodeids": node,
                "nodes_modes": "LEAF" if is_leaf else "BRANCH_LT",
                "nodes_featureids": 0 if is_leaf else tree["split_indices"][node],
                "nodes_values": float(value),
                "nodes_truenodeids": max(left, 0),
                "nodes_falsenodeids": max(right, 0),
                "nodes_missing_value_tracks_true": tree["default_left"][node],
            }
            if is_leaf:
                entry |= {"target_treeids": number, "target_nodeids": node, "target_ids": 0}
                entry["target_weights"] = float(value)
            else:
                reached += [left, right]
            for name, item in entry.items():
                fields[name].append(item)

    settings: dict[str, Any] = {"n_targets": 1, "base_values": [math.log(base / (1 - base))], **fields}
    graph = helper.make_graph(
        [
            helper.make_node("TreeEnsembleRegressor", ["features"], ["margin"], domain="ai.onnx.ml", **settings),
            helper.make_node("Sigmoid", ["margin"], ["probability"]),
        ],
        "trees",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["rows", booster.num_features()])],
        [helper.make_tensor_value_info("probability", TensorProto.FLOAT, ["rows", 1])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())
