"""What the cases may name, where CuPy, PyTorch and JAX differ.

`xp` is the NumPy-like namespace, `sp` has the special functions and `la` the linear algebra.
"""

import importlib
import os
from collections.abc import Callable
from typing import Any

Names = dict[str, Any]


def put_in_place(a: Any, where: Any, values: Any) -> Any:
    a[where] = values
    return a


def numpy_like(xp: Any, sp: Any, linalg: Any, dtype: Any) -> Names:
    """What CuPy and JAX both spell as NumPy and SciPy do."""
    return {
        "xp": xp,
        "sp": sp,
        "la": xp.linalg,
        "eye": lambda n: xp.eye(n, dtype=dtype),
        "arange": lambda n: xp.arange(n, dtype="int32"),
        "zeros": lambda *shape: xp.zeros(shape, dtype),
        "sort": xp.sort,
        "argsort": xp.argsort,
        "betaln": sp.betaln,
        "logsumexp": sp.logsumexp,
        "lu": linalg.lu_factor,
        "qr": xp.linalg.qr,
        "qr_packed": lambda x: xp.linalg.qr(x, "raw"),
        "least_squares": lambda x, y: xp.linalg.lstsq(x, y)[0],
        "solve_triangular": linalg.solve_triangular,
    }


def load_cupy(dtype_name: str) -> Names:
    xp = importlib.import_module("cupy")
    sp = importlib.import_module("cupyx.scipy.special")
    linalg = importlib.import_module("cupyx.scipy.linalg")
    sparse = importlib.import_module("cupyx.scipy.sparse")
    solvers = importlib.import_module("cupyx.scipy.sparse.linalg")
    dtype = xp.dtype(dtype_name)
    generator = xp.random.default_rng(1)

    def add_at(out: Any, where: Any, values: Any) -> Any:
        xp.add.at(out, where, values)
        return out

    return numpy_like(xp, sp, linalg, dtype) | {
        "sparse": sparse,
        "blas": importlib.import_module("cupy.cublas"),
        "compile": lambda function, _: function,
        "wait": lambda _: xp.cuda.runtime.deviceSynchronize(),
        "release": xp.get_default_memory_pool().free_all_blocks,
        "as_type": lambda x, name: x.astype(name, copy=False),
        "upload": xp.asarray,
        "download": xp.asnumpy,
        "copy": lambda x: x.copy(order="C"),
        "scalar": lambda value: xp.asarray(value, dtype) if isinstance(value, list) else value,
        "put": put_in_place,
        "add_at": add_at,
        "softmax": sp.softmax,
        "csr": lambda values, columns, starts, n: sparse.csr_matrix(
            (values, columns, starts), (n, n)
        ),
        "cg": lambda a, b, steps: solvers.cg(a, b, rtol=0, atol=0, maxiter=steps)[0],
        "bicgstab": lambda a, b, steps: solvers.bicgstab(a, b, rtol=0, atol=0, maxiter=steps)[0],
        "gmres": lambda a, b, steps: solvers.gmres(a, b, rtol=0, restart=steps, maxiter=steps)[0],
        "draw_uniform": lambda n: xp.random.random(n, dtype),
        "draw_normal": lambda n: generator.standard_normal(n, dtype),
        "draw_exponential": lambda n: generator.standard_exponential(n, dtype),
        "draw_gamma": lambda n, shape: generator.standard_gamma(shape, n, dtype),
        "draw_poisson": lambda n, mean: generator.poisson(mean, n),
        "draw_binomial": lambda n, size, p: generator.binomial(size, p, n),
    }


def plain_cg(a: Any, b: Any, steps: int) -> Any:
    """For PyTorch, which has no solver. The scalars stay on the device."""
    x, r, p, rho = 0 * b, b, b, b @ b
    for _ in range(steps):
        q = a @ p
        alpha = rho / (p @ q)
        x, r = x.addcmul(alpha, p), r.addcmul(alpha, q, value=-1)
        previous, rho = rho, r @ r
        p = r.addcmul(rho / previous, p)
    return x


def load_torch(dtype_name: str) -> Names:
    device = "cuda"
    xp = importlib.import_module("torch")
    placed = {"dtype": getattr(xp, dtype_name), "device": device}

    def filled(n: int, value: float) -> Any:
        return xp.full((1,), value, **placed).expand(n)

    def solve_triangular(a: Any, b: Any, lower: bool = False) -> Any:
        return xp.linalg.solve_triangular(a, b.reshape(len(b), -1), upper=not lower)

    return {
        "xp": xp,
        "sp": xp.special,
        "la": xp.linalg,
        "compile": lambda function, _: function,
        "wait": lambda _: xp.cuda.synchronize(),
        "release": xp.cuda.empty_cache,
        "as_type": lambda x, name: x.to(getattr(xp, name)),
        "upload": lambda x: xp.from_numpy(x).to(device),
        "download": lambda x: x.cpu().numpy(),
        "copy": lambda x: x.clone(memory_format=xp.contiguous_format),
        "scalar": lambda value: xp.full((), value, **placed),
        "eye": lambda n: xp.eye(n, **placed),
        "arange": lambda n: xp.arange(n, dtype=xp.int32, device=device),
        "zeros": lambda *shape: xp.zeros(shape, **placed),
        "put": put_in_place,
        "add_at": lambda out, where, values: out.index_add_(0, where, values),
        "sort": lambda x: x.sort()[0],
        "argsort": lambda x: x.argsort(stable=True),
        "cummax": lambda x: x.cummax(0)[0],
        "cummin": lambda x: x.cummin(0)[0],
        "betaln": lambda a, b: a.lgamma() + b.lgamma() - (a + b).lgamma(),
        "softmax": xp.softmax,
        "logsumexp": xp.logsumexp,
        "lu": xp.linalg.lu_factor,
        "qr": xp.linalg.qr,
        "qr_packed": xp.geqrf,
        "least_squares": lambda x, y: xp.linalg.lstsq(x, y[:, None])[0],
        "solve_triangular": solve_triangular,
        "csr": lambda values, columns, starts, n: xp.sparse_csr_tensor(
            starts, columns, values, (n, n)
        ),
        "cg": plain_cg,
        "draw_uniform": lambda n: xp.rand(n, **placed),
        "draw_normal": lambda n: xp.randn(n, **placed),
        "draw_exponential": lambda n: xp.empty(n, **placed).exponential_(),
        "draw_gamma": lambda n, shape: xp._standard_gamma(filled(n, shape)),
        "draw_poisson": lambda n, mean: xp.poisson(filled(n, mean)),
        "draw_binomial": lambda n, size, p: xp.binomial(filled(n, size), filled(n, p)),
    }


def load_jax(dtype_name: str) -> Names:
    os.environ["JAX_ENABLE_X64"] = "1"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = importlib.import_module("jax")
    sp = importlib.import_module("jax.scipy.special")
    linalg = importlib.import_module("jax.scipy.linalg")
    sparse = importlib.import_module("jax.experimental.sparse")
    solvers = importlib.import_module("jax.scipy.sparse.linalg")
    # Its default for single-precision products is TF32, which has fewer digits.
    jax.config.update("jax_default_matmul_precision", "highest")
    xp, random = jax.numpy, jax.random
    dtype = xp.dtype(dtype_name)

    def key() -> Any:
        """A new one for each draw that is traced, and hidden from constant folding."""
        return jax.lax.optimization_barrier(random.key(int.from_bytes(os.urandom(3), "big")))

    def solver(method: Any, **options: Any) -> Any:
        return lambda a, b, steps: method(lambda x: a @ x, b, tol=0, maxiter=steps, **options)[0]

    return numpy_like(xp, sp, linalg, dtype) | {
        "compile": lambda function, written: jax.jit(function, donate_argnums=written),
        "wait": jax.block_until_ready,
        "release": lambda: None,
        "as_type": lambda x, name: x.astype(name),
        "upload": jax.device_put,
        # An array remembers its host copy, so each download needs a new array.
        "download": lambda x: jax.device_get(xp.copy(x)),
        "copy": xp.copy,
        "scalar": lambda value: xp.asarray(value, dtype),
        "put": lambda a, where, values: a.at[where].set(values),
        "add_at": lambda out, where, values: out.at[where].add(values),
        "rankdata": importlib.import_module("jax.scipy.stats").rankdata,
        "cummax": jax.lax.cummax,
        "cummin": jax.lax.cummin,
        "softmax": jax.nn.softmax,
        "csr": lambda values, columns, starts, n: sparse.CSR(
            (values, columns, starts), shape=(n, n)
        ),
        "cg": solver(solvers.cg),
        "bicgstab": solver(solvers.bicgstab),
        "gmres": lambda a, b, steps: solver(solvers.gmres, restart=steps)(a, b, 1),
        "draw_uniform": lambda n: random.uniform(key(), (n,), dtype),
        "draw_normal": lambda n: random.normal(key(), (n,), dtype),
        "draw_exponential": lambda n: random.exponential(key(), (n,), dtype),
        "draw_gamma": lambda n, shape: random.gamma(key(), shape, (n,), dtype),
        "draw_poisson": lambda n, mean: random.poisson(key(), mean, (n,)),
        "draw_binomial": lambda n, size, p: random.binomial(key(), size, p, (n,), dtype),
    }


LOADERS: dict[str, Callable[[str], Names]] = {
    "cupy": load_cupy,
    "torch": load_torch,
    "jax": load_jax,
}
