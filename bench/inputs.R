# The sizes of a seed, and the inputs that the cases name.

# Each is drawn from a range, so that no kernel can have been tuned to it.
draw_extents <- function(seed, size, shape) {
  set.seed(seed)
  between <- function(small, large) {
    range <- if (size == "small") small else large
    round(runif(1, range[[1]], range[[2]]))
  }
  n <- between(c(2e4, 8e4), c(2.5e7, 5e7))
  narrow <- between(c(8, 60), c(8, 60))
  odd <- between(c(75, 200), c(1500, 1e4)) * 2 + 1
  rows <- switch(shape, tall = n %/% narrow, wide = narrow, odd = odd)
  list(
    n = n, rows = rows, cols = n %/% rows, side = between(c(100, 300), c(1500, 2500)),
    obs = between(c(1000, 3000), c(1e5, 3e5)), vars = between(c(10, 40), c(50, 200)),
    nodes = between(c(1000, 3000), c(2e5, 4e5)), per_row = between(c(5, 15), c(20, 40)),
    grid = between(c(30, 60), c(700, 1200)), groups = between(c(10, 100), c(500, 2000))
  )
}

# Normal variates in a type. Integers are spread over some thousands.
normal <- function(type, ...) {
  x <- rnormgpu(prod(...))
  x <- creategpu(switch(type, integer = x * 1000, logical = x > 0, x), type = type)
  if (...length() > 1) dim(x) <- c(...)
  gpusync(x)
}

uniform <- function(type, n, from = 0, to = 1) {
  # Strictly inside, also once rounded.
  gpusync(creategpu(from + (to - from) * (1e-6 + runifgpu(n) * (1 - 2e-6)), type = type))
}

whole <- function(n, most) uniform("integer", n, 1, most + 1)

permutation <- function(n) order(runifgpu(n))

positive_definite <- function(type, side) gpusync(crossprod(normal(type, side, side)) / side + eyegpu(side, type))

# Near the identity, so that it can be applied again and again.
mild_triangle <- function(type, side) {
  gpusync(eyegpu(side, type) + normal(type, side, side) * outer(1:side, 1:side, "<") / side^2)
}

random_sparse <- function(type, nodes, per_row) {
  stretch <- nodes %/% per_row
  columns <- (seq_len(per_row) - 1) * stretch + as.vector(whole(nodes * per_row, stretch)) - 1
  by_columns <- methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    i = as.integer(columns), p = as.integer(0:nodes * per_row), x = as.vector(rnormgpu(nodes * per_row)),
    Dim = as.integer(c(nodes, nodes))
  )
  t(creategpu(by_columns, type = type))
}

# The five-point Laplacian of a square grid.
laplacian <- function(type, grid) {
  beside <- rep(c(rep(-1, grid - 1), 0), grid)
  diagonals <- lapply(list(-1, beside, rep(4, grid^2), beside, -1), creategpu, type = type)
  bandedgpu(diagonals, c(-grid, -1, 0, 1, grid))
}

list(
  x = input(normal(type, n), "normal(n)"),
  y = input(normal(type, n), "normal(n)"),
  z = input(normal(type, n), "normal(n)", written = TRUE),
  u = input(normal(type, n), "normal(n)", written = TRUE),
  p = input(uniform(type, n), "uniform(n)"),
  q = input(uniform(type, n, 0.5, 5), "uniform(n) * 4.5 + 0.5"),
  k = input(gpusync(creategpu(whole(n, 20), type = type)), "cast(whole(n, 20) + 1)"),
  g = input(whole(n, groups), "whole(n, groups)"),
  i = input(permutation(n), "permutation(n)"),
  j = input(whole(n, n), "whole(n, n)"),
  M = input(normal(type, rows, cols), "normal(cols, rows)"),
  N = input(normal(type, rows, cols), "normal(cols, rows)", written = TRUE),
  O = input(normal(type, rows, cols), "normal(cols, rows)"),
  r = input(normal(type, rows), "normal(rows)"),
  v = input(normal(type, cols), "normal(cols)"),
  ri = input(permutation(rows), "permutation(rows)"),
  ci = input(permutation(cols), "permutation(cols)"),
  cube = input(normal(type, rows, cols %/% 7, 7), "normal(7, cols // 7, rows)"),
  A = input(
    gpusync(normal(type, side, side) / sqrt(side) + 2 * eyegpu(side, type)),
    "normal(side, side) / side**0.5 + 2 * eye(side)"
  ),
  B = input(normal(type, side, side), "normal(side, side)"),
  C = input(normal(type, side, side), "normal(side, side)", written = TRUE),
  S = input(positive_definite(type, side), "gram(normal(side, side)) / side + eye(side)"),
  U = input(mild_triangle(type, side), "eye(side) + xp.tril(normal(side, side), -1) / side**2"),
  band = input(gpusync(normal(type, 5, side) / side^2 + c(0, 0, 1, 0, 0)), "normal(side, 5)"),
  b = input(normal(type, side), "normal(side)"),
  e = input(normal(type, side), "normal(side)", written = TRUE),
  X = input(normal(type, obs, vars), "normal(vars, obs)"),
  w = input(normal(type, obs), "normal(obs)"),
  og = input(whole(obs, groups), "whole(obs, groups)"),
  V = input(positive_definite(type, vars), "gram(normal(vars, vars)) / vars + eye(vars)"),
  mu = input(normal(type, vars), "normal(vars)"),
  QR = input(qr(X), "qr(X.T)"),
  P = input(normal(type, side, vars), "normal(vars, side)"),
  W = input(random_sparse(type, nodes, per_row), "random_sparse(nodes, per_row)"),
  Z = input(random_sparse(type, nodes, per_row), "random_sparse(nodes, per_row)"),
  s = input(normal(type, nodes), "normal(nodes)"),
  Y = input(normal(type, nodes, 16), "normal(16, nodes)"),
  D = input(laplacian(type, grid), "laplacian(grid)"),
  L = input(sparsegpu(D), "laplacian(grid)"),
  f = input(normal(type, grid^2), "normal(grid**2)")
)
