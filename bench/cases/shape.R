# A peer's slice or transpose is a view, so it is copied, as ours is.
c(
  cases_of(
    .with = list(types = numbers),
    x[i], "x[i]", x[x > 0], "x[x > 0]", which(x > 0), c("xp.nonzero(x > 0)", torch = "xp.nonzero(x > 0)[:, 0]"),
    c(x, y), "xp.concatenate((x, y))", rev(x), c("copy(x[::-1])", torch = "x.flip(0)"), diff(x), "x[1:] - x[:-1]"
  ),
  cases_of(
    x[[n %/% 2]], "x[n // 2].item()", x[2:n], "copy(x[1:])", x[-1], "copy(x[1:])",
    rep(r, each = cols), c("xp.repeat(r, cols)", torch = "r.repeat_interleave(cols)"),
    rep_len(r, rows * cols), "xp.tile(r, (cols,))", rep.int(r, cols), "xp.tile(r, (cols,))",
    matrix(r, rows, cols), "xp.tile(r, (cols, 1))", diag(A), "copy(A.diagonal())", diag(b), "xp.diag(b)",
    aperm(cube, c(2, 1, 3)), "copy(xp.swapaxes(cube, 1, 2))", M[, 3], "copy(M[2])", M[3, ], "copy(M[:, 2])",
    M[2:rows, 2:cols], "copy(M[1:, 1:])", M[r > 0, ], "M[:, r > 0]"
  ),
  cases_of(
    .with = list(sizes = "small"),
    `dim<-`(M, c(cols, rows)), "M.reshape(rows, cols)", drop(M), "M.squeeze()", as.matrix(x), "x[None, :]"
  ),
  cases_of(
    .with = list(shapes = all_shapes),
    t(M), "copy(M.T)", cbind(M, O), "xp.concatenate((M, O), 0)", rbind(M, O), "xp.concatenate((M, O), 1)",
    M[ri, ], "M[:, ri]", M[, ci], "M[ci]"
  ),
  cases_of(
    z[i] <- y, "put(z, i, y)", z[j] <- y, "put(z, j, y)", z[x > 0] <- 0, "xp.where(x > 0, 0, z)",
    z[[7]] <- 1, "put(z, 6, 1)", N[, 3] <- r, "put(N, 2, r)", N[3, ] <- v, "put(N, (slice(None), 2), v)",
    diag(C) <- b, c("put(C, (arange(side),) * 2, b)", torch = "C.diagonal().copy_(b)", cupy = "xp.fill_diagonal(C, b)")
  ),
  cases_of(
    .with = list(sizes = "small", types = "double", shapes = all_shapes, queued = TRUE),
    M[3, ], "copy(M[:, 2])", M[, 3], "copy(M[2])", N[, 3] <- r, "put(N, 2, r)",
    cbind(M, O), "xp.concatenate((M, O), 0)", rowSums(M), "M.sum(0)", colSums(M), "M.sum(1)"
  ),
  case(name = "100 appends", peer = "append_each(x, 100)", types = "double", {
    longer <- x
    for (value in 1:100) longer[n + value] <- value
    longer
  })
)
