# Whole jobs, timed from ordinary inputs to ordinary results, against base R on all cores. Each has a function
# that makes its `inputs`, ours to `run`, and `base` R's. `shown` picks what must agree.

host_uniform <- function(rows, cols = NULL) {
  x <- runif(prod(rows, cols)) - 0.5
  dim(x) <- if (!is.null(cols)) c(rows, cols)
  x
}

# The program is the same for both; ours wraps its inputs in creategpu().
program_job <- function(inputs, program) {
  list(inputs = inputs, run = function(...) gathergpu(do.call(program, lapply(list(...), creategpu))), base = program)
}

gaussian_process <- function(x, y, new) {
  kernel <- function(a, b) exp(tcrossprod(a, b) - outer(rowSums(a^2), rowSums(b^2), "+") / 2)
  k <- kernel(x, x)
  diag(k) <- diag(k) + 0.01
  r <- chol(k)
  z <- backsolve(r, y, transpose = TRUE)
  v <- backsolve(r, kernel(x, new), transpose = TRUE)
  list(mean = crossprod(v, z), variance = 1 - colSums(v^2), loglik = -sum(z^2) / 2 - sum(log(diag(r))))
}

# Multiplicative updates (Lee and Seung 2001).
factorise_non_negative <- function(v, w, h) {
  for (step in 1:50) {
    h <- h * (t(w) %*% v) / (t(w) %*% w %*% h + 1e-9)
    w <- w * (v %*% t(h)) / (w %*% (h %*% t(h)) + 1e-9)
  }
  list(w = w, h = h, error = sum((v - w %*% h)^2))
}

jobs <- list(
  job_logistic_1e6x200 = list(
    inputs = function() {
      x <- cbind(1, host_uniform(1e6, 199))
      list(x = x, y = rbinom(1e6, 1, plogis(x %*% host_uniform(200))))
    },
    run = function(x, y) glmfitgpu(x, y, family = binomial()), base = function(x, y) glm.fit(x, y, family = binomial()),
    shown = function(fit) fit[sort(setdiff(names(fit), "family"))]
  ),
  job_prcomp_1e5x1000 = c(
    program_job(function() list(x = host_uniform(1e5, 1000)), function(x) prcomp(x)),
    shown = function(parts) lapply(parts, abs)
  ),
  job_pairwise_cor_2e4x2000 = program_job(
    function() list(x = replace(host_uniform(2e4, 2000), sample(4e7, 2e6), NA)),
    function(x) cor(x, use = "pairwise.complete.obs")
  ),
  job_gaussian_process_1e4 = program_job(
    function() {
      x <- 4 * host_uniform(1e4, 8)
      list(x = x, y = rowSums(sin(x)) + host_uniform(1e4) / 3, new = 4 * host_uniform(1000, 8))
    },
    gaussian_process
  ),
  job_nmf_20000x5000 = program_job(
    function() Map(function(rows, cols) host_uniform(rows, cols) + 0.5, c(v = 2e4, w = 2e4, h = 50), c(5000, 50, 5000)),
    factorise_non_negative
  )
)
