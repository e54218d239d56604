# Times the cases whose names match the first argument, checks each result against base R, runs the
# peers that are installed, and prints the ratios. Run it from the project's root.
suppressPackageStartupMessages(library(cudamatrix))
median_ms <- source("bench/timing.R")$value
source("bench/cases.R")
source("bench/small.R")
source("bench/jobs.R")
cases <- lapply(c(cases, small_cases, jobs), function(case) modifyList(list(check = agree), case))

pattern <- c(commandArgs(TRUE), "")[[1]]
cases <- cases[grepl(pattern, names(cases))]
if (length(cases) == 0) stop("no case matches '", pattern, "'")

measure <- function(case) {
  set.seed(1)
  host <- case$inputs()
  device <- if (isTRUE(case$stay_on_host)) host else lapply(host, creategpu)
  if (!is.null(case$place)) device[[1]] <- case$place(device[[1]])
  call <- as.call(c(case$run, lapply(names(device), as.name)))
  frame <- list2env(device)
  ours <- median_ms(function() gpusync(eval(call, frame)))
  actual <- gathergpu(eval(call, frame))
  reference <- c(case$expected, case$base, case$run)[[1]]
  base <- 1000 * system.time(expected <- do.call(reference, host))[["elapsed"]]
  right <- case$check(actual, expected)
  rival <- if (!is.null(case$rival)) {
    resident <- lapply(host, creategpu)
    median_ms(function() gpusync(do.call(case$rival, resident)))
  }
  list(ours = ours, base = if (is.null(case$expected)) base else NA, rival = rival, right = right)
}

# A table of milliseconds, with a row for each case and a column for each peer.
time_peers <- function(names) {
  peers <- c("cupy", "torch", "jax")
  times <- matrix(NA_real_, length(names), length(peers), dimnames = list(names, peers))
  for (peer in if (gpubackend() == "cuda" && nzchar(Sys.which("python3"))) peers) {
    for (line in strsplit(system2("python3", c("bench/peers.py", peer, names), stdout = TRUE), " ")) {
      times[line[[1]], peer] <- as.numeric(line[[2]])
    }
  }
  times
}

copy_rate <- function() {
  from <- onesgpu(1e8)
  to <- zerosgpu(1e8)
  16e8 / median_ms(function() gpusync(copygpu(from, to)))
}

# The peers go first, while the card's memory is free.
peers <- time_peers(c("copy_1e8", names(cases)))
print(peers, digits = 4)
fastest <- apply(peers, 1, function(times) if (all(is.na(times))) NA else min(times, na.rm = TRUE))
bytes_per_ms <- max(copy_rate(), 16e8 / fastest[["copy_1e8"]], na.rm = TRUE)

rows <- lapply(names(cases), function(name) {
  case <- cases[[name]]
  result <- measure(case)
  gc()
  ratio <- if (!is.null(case$bandwidth)) {
    case$bandwidth / result$ours / bytes_per_ms
  } else if (isTRUE(case$against_base)) {
    result$base / result$ours
  } else {
    c(case$target_ms, result$rival, fastest[[name]])[[1]] / result$ours
  }
  target <- c(case[["target"]], 1)[[1]]
  verdict <- if (!result$right) "WRONG" else if (is.na(ratio)) "" else if (ratio >= target) "met" else "missed"
  # The whole run is long, so each result shows at once.
  message(sprintf("%s: %.4g ms, base R %.0f ms, ratio %.3g %s", name, result$ours, result$base, ratio, verdict))
  data.frame(case = name, ours = result$ours, base_R = result$base, t(peers[name, ]), ratio, target, verdict)
})
table <- do.call(rbind, rows)

invisible(capture.output(devices <- gpuquery()))
cat(sprintf("\n%s, copy rate %.2f TB/s; times in ms\n", devices[[gpudevice()]]$name, bytes_per_ms / 1e9))
numbers <- vapply(table, is.numeric, NA)
table[numbers] <- lapply(table[numbers], function(x) ifelse(is.na(x), "", formatC(x, digits = 4, format = "fg")))
options(width = 200)
print(table, row.names = FALSE)
quit(status = any(table$verdict == "WRONG"))
