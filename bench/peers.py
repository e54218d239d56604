"""Times one peer on the named cases: peers.py {cupy,torch,jax} CASE...

Prints "case milliseconds" for each case that it knows, and nothing if the peer is not installed.
"""

import functools
import importlib
import importlib.util
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Call = Callable[[], Any]
CG_STEPS = 500


def set_row_in_place(a: Any, i: int, values: Any) -> Any:
    a[i] = values
    return a


@dataclass
class Peer:
    """What differs among the libraries. `xp` is the NumPy-like namespace."""

    xp: Any
    uniform: Callable[[tuple[int, ...]], Any]
    normal: Callable[[int], Any]
    gamma: Callable[[int, float], Any]
    upload: Callable[[Any], Any]
    download: Callable[[Any], Any]
    copy: Callable[[Any], Any]
    wait: Callable[[Any], Any]
    csr: Callable[[Any, Any, Any, int], Any]
    cg: Callable[[Any, Any], Any]
    compile: Callable[[Any], Any] = lambda function: function
    set_row: Callable[[Any, int, Any], Any] = set_row_in_place


def load_cupy() -> Peer:
    cupy = importlib.import_module("cupy")
    sparse = importlib.import_module("cupyx.scipy.sparse")
    solvers = importlib.import_module("cupyx.scipy.sparse.linalg")
    generator = cupy.random.default_rng(1)
    return Peer(
        cupy,
        uniform=lambda shape: cupy.random.random(shape) - 0.5,
        normal=generator.standard_normal,
        gamma=lambda n, shape: generator.standard_gamma(shape, n),
        upload=cupy.asarray,
        download=cupy.asnumpy,
        copy=cupy.copy,
        wait=lambda _: cupy.cuda.runtime.deviceSynchronize(),
        csr=lambda values, columns, starts, n: sparse.csr_matrix((values, columns, starts), (n, n)),
        cg=lambda a, b: solvers.cg(a, b, rtol=0, atol=0, maxiter=CG_STEPS)[0],
    )


def plain_cg(a: Any, b: Any) -> Any:
    """For PyTorch, which has no solver. The scalars stay on the device."""
    x, r, p, rho = 0 * b, b, b, b @ b
    for _ in range(CG_STEPS):
        q = a @ p
        alpha = rho / (p @ q)
        x, r = x.addcmul(alpha, p), r.addcmul(alpha, q, value=-1)
        previous, rho = rho, r @ r
        p = r.addcmul(rho / previous, p)
    return x


def load_torch() -> Peer:
    torch = importlib.import_module("torch")
    torch.set_default_dtype(torch.float64)
    return Peer(
        torch,
        uniform=lambda shape: torch.rand(shape, device="cuda") - 0.5,
        normal=lambda n: torch.randn(n, device="cuda"),
        gamma=lambda n, shape: torch._standard_gamma(
            torch.full((1,), shape, device="cuda").expand(n)
        ),
        upload=lambda x: torch.from_numpy(x).cuda(),
        download=lambda x: x.cpu().numpy(),
        copy=torch.clone,
        wait=lambda _: torch.cuda.synchronize(),
        csr=lambda values, columns, starts, n: torch.sparse_csr_tensor(
            starts, columns, values, (n, n)
        ),
        cg=plain_cg,
    )


def load_jax() -> Peer:
    os.environ["JAX_ENABLE_X64"] = "1"
    jax = importlib.import_module("jax")
    sparse = importlib.import_module("jax.experimental.sparse")
    solvers = importlib.import_module("jax.scipy.sparse.linalg")
    keys = iter(jax.random.split(jax.random.key(1), 100))
    key = next(keys)
    normal = jax.jit(lambda key, n: jax.random.normal(key, (n,)), static_argnums=1)
    gamma = jax.jit(lambda key, n, shape: jax.random.gamma(key, shape, (n,)), static_argnums=1)
    return Peer(
        jax.numpy,
        uniform=lambda shape: jax.random.uniform(next(keys), shape) - 0.5,
        normal=lambda n: normal(key, n),
        gamma=lambda n, shape: gamma(key, n, shape),
        upload=jax.device_put,
        # An array remembers its host copy, so each download needs a new array.
        download=lambda x: jax.device_get(jax.numpy.copy(x)),
        copy=jax.numpy.copy,
        wait=jax.block_until_ready,
        csr=lambda values, columns, starts, n: sparse.CSR((values, columns, starts), shape=(n, n)),
        cg=lambda a, b: solvers.cg(lambda x: a @ x, b, tol=0, maxiter=CG_STEPS)[0],
        compile=jax.jit,
        set_row=jax.jit(lambda a, i, values: a.at[i].set(values), donate_argnums=0),
    )


def small_cases(peer: Peer, rows: int, cols: int) -> dict[str, Callable[[], Call]]:
    """The cases of small.R. The peers store by rows, so the same layout is the transpose."""

    def repeated(step: Callable[[Any, int], Any]) -> Callable[[], Call]:
        def make() -> Call:
            a, compiled = peer.uniform((cols, rows)), peer.compile(step)

            def repeat() -> Any:
                for i in range(1000):
                    out = compiled(a, i)
                return out

            return repeat

        return make

    def set_columns() -> Call:
        a, r = peer.uniform((cols, rows)), peer.uniform((rows,))

        def repeat() -> Any:
            out = a + 0
            for i in range(1000):
                out = peer.set_row(out, i % cols, r)
            return out

        return repeat

    cases = {
        "row": repeated(lambda a, i: peer.copy(a[:, i % rows])),
        "column": repeated(lambda a, i: peer.copy(a[i % cols])),
        "set_column": set_columns,
        "cbind": repeated(lambda a, _: peer.xp.concatenate((a, a))),
        "rowsums": repeated(lambda a, _: a.sum(0)),
        "colsums": repeated(lambda a, _: a.sum(1)),
    }
    return {f"small_{name}_{rows}x{cols}": case for name, case in cases.items()}


def make_cases(peer: Peer) -> dict[str, Callable[[], Call]]:
    """Maps each name to a function that makes the inputs and returns the call to time."""
    xp = peer.xp
    numpy = importlib.import_module("numpy")

    def bind(function: Callable[..., Any], *inputs: Any) -> Call:
        compiled = peer.compile(function)
        return lambda: compiled(*inputs)

    def on(function: Callable[..., Any], *shapes: tuple[int, ...]) -> Callable[[], Call]:
        return lambda: bind(function, *map(peer.uniform, shapes))

    def small_products() -> Call:
        product = bind(lambda a: a @ a, peer.uniform((32, 32)))

        def repeat() -> Any:
            for _ in range(1000):
                out = product()
            return out

        return repeat

    def plain(function: Callable[[Any], Any], x: Any) -> Call:
        return lambda: function(x)

    def cholesky() -> Call:
        x = peer.uniform((8192, 256))
        identity = xp.diag(xp.ones_like(x[:, 0]))
        return bind(xp.linalg.cholesky, x @ x.T + identity)

    def eigen() -> Call:
        x = peer.uniform((4096, 4096))
        return bind(xp.linalg.eigh, x + x.T)

    @functools.cache
    def laplacian(side: int) -> Any:
        n = side * side
        offsets = numpy.array([-side, -1, 0, 1, side], dtype="int32")
        columns = numpy.arange(n, dtype="int32")[:, None] + offsets
        kept = (columns >= 0) & (columns < n)
        kept[::side, 1] = kept[side - 1 :: side, 3] = False
        values = numpy.broadcast_to([-1.0, -1, 4, -1, -1], (n, 5))[kept]
        starts = numpy.append(0, kept.sum(1).cumsum()).astype("int32")
        return peer.csr(peer.upload(values), peer.upload(columns[kept]), peer.upload(starts), n)

    def on_grid(function: Callable[[Any, Any], Any], side: int) -> Callable[[], Call]:
        return lambda: bind(function, laplacian(side), peer.uniform((side * side,)))

    def thin_svd(x: Any) -> Any:
        return xp.linalg.svd(x, full_matrices=False)

    def host_product() -> Call:
        a, b = numpy.random.random((2, 4096, 4096))
        product = peer.compile(lambda x, y: x @ y)
        return lambda: peer.download(product(peer.upload(a), peer.upload(b)))

    square, long, gibibyte = (8192, 8192), (10**8,), (2**27,)
    return {
        "copy_1e8": lambda: plain(peer.copy, peer.uniform(long)),
        "matmul_8192": on(lambda a: a @ a, square),
        "small_matmul_x1000": small_products,
        "crossprod_200000x2000": on(lambda x: x.T @ x, (200_000, 2000)),
        "crossprod_1e6x200": on(lambda x: x.T @ x, (10**6, 200)),
        "upload_1GiB": lambda: plain(peer.upload, numpy.random.random(gibibyte)),
        "download_1GiB": lambda: plain(peer.download, peer.uniform(gibibyte)),
        "host_matmul_4096": host_product,
        "solve_8192": on(xp.linalg.solve, square, (8192,)),
        "chol_8192": cholesky,
        "eigen_4096": eigen,
        "svd_4096": on(thin_svd, (4096, 4096)),
        "svd_200000x500": on(thin_svd, (200_000, 500)),
        "lstsq_1e6x200": on(lambda x, y: xp.linalg.lstsq(x, y)[0], (10**6, 200), (10**6, 1)),
        "cor_200000x2000": on(lambda x: xp.corrcoef(x.T), (200_000, 2000)),
        "stencil_matvec_4096sq": on_grid(lambda a, x: a @ x, 4096),
        "csr_matvec_4096sq": on_grid(lambda a, x: a @ x, 4096),
        "cg_500_steps_256sq": on_grid(peer.cg, 256),
        "cg_500_steps_2048sq": on_grid(peer.cg, 2048),
        "chain_1e8": on(lambda x, y, z: 2 * x + 3 * y * z - x / 2 + 1, long, long, long),
        "gauss_loglik_1e8": on(lambda x, y, z: xp.sum(z * (x - y) ** 2 / 2), long, long, long),
        "logit_loglik_1e8": on(lambda x, y: xp.sum(y * x - xp.log1p(xp.exp(x))), long, long),
        "rnorm_1e8": lambda: plain(peer.normal, 10**8),
        "rgamma_1e8": lambda: plain(lambda n: peer.gamma(n, 2.5), 10**8),
    }


def median_ms(peer: Peer, call: Call) -> float:
    def times_within(seconds: float, most: float) -> list[float]:
        times: list[float] = []
        while len(times) < 3 or (len(times) < most and sum(times) < seconds):
            start = time.perf_counter()
            peer.wait(call())
            times.append(time.perf_counter() - start)
        return times

    times_within(0.5, math.inf)
    return 1000 * statistics.median(times_within(0.7, 100))


def main(name: str, wanted: list[str]) -> None:
    if importlib.util.find_spec(name) is None:
        return
    peer = {"cupy": load_cupy, "torch": load_torch, "jax": load_jax}[name]()
    cases = make_cases(peer) | small_cases(peer, 256, 256) | small_cases(peer, 61, 1003)
    for case in wanted:
        if case in cases:
            print(case, median_ms(peer, cases[case]()), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
