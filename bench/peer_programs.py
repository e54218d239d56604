"""The peers' inputs, and the cases that are more than one expression. Each is written once, in the
names of peer_libraries.py. A matrix of data has a column for each observation."""

import functools
import importlib
import math
from types import SimpleNamespace
from typing import Any

from peer_libraries import Names

FLOATING_NAMES = {"single": "float32"}


@functools.cache
def laplacian_on_host(grid: int) -> tuple[Any, Any, Any]:
    numpy = importlib.import_module("numpy")
    n = grid * grid
    offsets = numpy.array([-grid, -1, 0, 1, grid], dtype="int32")
    columns = numpy.arange(n, dtype="int32")[:, None] + offsets
    kept = (columns >= 0) & (columns < n)
    kept[::grid, 1] = kept[grid - 1 :: grid, 3] = False
    values = numpy.broadcast_to([-1.0, -1, 4, -1, -1], (n, 5))[kept]
    return values, columns[kept], kept.sum(1)


def input_makers(lib: SimpleNamespace, type_name: str) -> Names:
    numpy = importlib.import_module("numpy")
    floating = FLOATING_NAMES.get(type_name, "float64")

    def cast(x: Any) -> Any:
        return lib.as_type(x, "int32" if type_name == "integer" else floating)

    def normal(*shape: int) -> Any:
        x = lib.draw_normal(math.prod(shape)).reshape(shape)
        return x > 0 if type_name == "logical" else cast(x * 1000) if type_name == "integer" else x

    def uniform(*shape: int) -> Any:
        return (1e-6 + lib.draw_uniform(math.prod(shape)) * (1 - 2e-6)).reshape(shape)

    def whole(n: int, most: int) -> Any:
        return lib.as_type(lib.as_type(uniform(n), "float64") * most, "int32")

    def upload_csr(values: Any, columns: Any, lengths: Any) -> Any:
        starts = numpy.append(0, lengths.cumsum())
        parts = (
            values.astype(floating, copy=False),
            columns.astype("int32", copy=False),
            starts.astype("int32"),
        )
        return lib.csr(*map(lib.upload, parts), len(lengths))

    def random_sparse(nodes: int, per_row: int) -> Any:
        stretch = nodes // per_row
        columns = numpy.arange(per_row) * stretch + numpy.random.randint(
            stretch, size=(nodes, per_row)
        )
        return upload_csr(
            numpy.random.randn(columns.size), columns.ravel(), numpy.full(nodes, per_row)
        )

    def laplacian(grid: int) -> Any:
        return upload_csr(*laplacian_on_host(grid))

    def permutation(n: int) -> Any:
        return lib.as_type(lib.argsort(lib.draw_normal(n)), "int32")

    makers = cast, normal, uniform, whole, random_sparse, laplacian, permutation
    return {maker.__name__: maker for maker in makers}


def programs(lib: SimpleNamespace) -> Names:
    xp, la = lib.xp, lib.la

    def gram(x: Any) -> Any:
        return x @ x.T

    def append_each(x: Any, count: int) -> Any:
        one = lib.zeros(1)
        for _ in range(count):
            x = xp.concatenate((x, one))
        return x

    def sum_by_group(x: Any, group: Any, count: int) -> Any:
        return lib.add_at(lib.zeros(count, *x.shape[:-1]), group, x.T if x.ndim > 1 else x)

    def principal_components(x: Any) -> Any:
        u, d, vt = la.svd((x - x.mean(1)[:, None]).T, full_matrices=False)
        return u * d, vt

    def distances(points: Any) -> Any:
        squares = (points * points).sum(1)
        return xp.sqrt(abs(squares + squares[:, None] - 2 * gram(points)))

    def k_means(x: Any, centres: Any, steps: int) -> Any:
        count, ones = centres.shape[1], xp.ones_like(x[0])
        for _ in range(steps):
            nearest = ((centres * centres).sum(0)[:, None] - 2 * centres.T @ x).argmin(0)
            centres = sum_by_group(x, nearest, count).T / sum_by_group(ones, nearest, count)
        squares = ((x - centres[:, nearest]) ** 2).sum(0)
        return nearest, sum_by_group(squares, nearest, count)

    def logistic_regression(x: Any, y: Any, steps: int) -> Any:
        coefficients = lib.zeros(len(x))
        for _ in range(steps):
            mean = lib.sp.expit(coefficients @ x)
            coefficients = coefficients + la.solve(x * (mean * (1 - mean)) @ x.T, x @ (y - mean))
        return coefficients

    def jacobi(a: Any, b: Any, steps: int) -> Any:
        x = 0 * b
        for _ in range(steps):
            x = x + (b - a @ x) / 6
        return x

    whole = gram, append_each, sum_by_group, principal_components, distances, k_means
    return {program.__name__: program for program in (*whole, logistic_regression, jacobi)}
