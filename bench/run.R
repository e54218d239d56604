# Times the cases beside the peers, checks each result, and prints the ratios, worst first. Run it from the
# project's root. Its arguments are a pattern for the cases, the seed of the sizes, a file for the table, and
# the peers.
source("bench/setup.R")
source("bench/peers.R")

arguments <- commandArgs(TRUE)
groups <- select_trials(cases, arguments[[1]])
seed <- as.integer(arguments[[2]])
started <- Sys.time()
report_stage <- function(stage) message(stage, " after ", round(difftime(Sys.time(), started, units = "secs")), " s")

# A process of its own, as its forks and host copies would slow the calls of this one.
start_references <- function(file) {
  command <- c(file.path(R.home("bin"), "Rscript"), "bench/references.R", arguments[1:2], file)
  pipe(paste(shQuote(command), collapse = " "), "w")
}

# Loads our kernels, while the peers load theirs. Several are compiled at a time.
prepare <- function(trials, at_a_time = 6) {
  frame <- group_frame(trials[[1]], inputs, seed)
  for (batch in split(trials, seq_along(trials) %/% at_a_time)) {
    for (trial in batch) {
      own <- trial_frame(trial, inputs, frame)
      code <- compiler::compile(timed_code(trial))
      try(run_until_hot(function() eval(code, own), trial$size == "small"), silent = TRUE)
    }
    cudamatrix:::finish_compiling()
  }
}

is_right <- function(trial, frame, expected) {
  out <- eval(with_result(trial$call), frame)
  if (is.null(trial$holds)) {
    return(agree(sample_of(out), expected, trial$type))
  }
  isTRUE(eval(trial$holds, list(out = out, near = near_in(trial$type)), frame))
}

# No case may gain from the pool that another has grown. The driver clears what it gets back in the background, which
# slows any kernel by an eighth meanwhile.
empty_pool <- function(collect, cleared_per_second = 3e11) {
  before <- gpustats()$bytes_held
  collect()
  Sys.sleep(max(before - gpustats()$bytes_held, 0) / cleared_per_second)
}

measure <- function(trial, frame, expected) {
  code <- compiler::compile(timed_code(trial))
  own <- trial_frame(trial, inputs, frame)
  mget(inputs_named_in(trial$call, trial, inputs), frame)
  if (trial$size != "small") empty_pool(cudamatrix:::give_back_idle_memory)
  time <- median_ms(function() eval(code, own), patience = patience_with(trial)) / calls_at_a_time(trial)
  right <- is_right(trial, trial_frame(trial, inputs, frame), expected)
  data.frame(case = trial$label, size = trial$size, ours = time, right)
}

measure_group <- function(trials, references) {
  # The last group's inputs are garbage that only a full collection finds.
  empty_pool(gc)
  frame <- group_frame(trials[[1]], inputs, seed)
  do.call(rbind, lapply(trials, function(trial) {
    tryCatch(measure(trial, frame, references[[trial$label]]), error = function(condition) {
      message(trial$label, ": ", conditionMessage(condition))
      data.frame(case = trial$label, size = trial$size, ours = NA, right = FALSE)
    })
  }))
}

geometric_mean <- function(x) exp(mean(log(x), na.rm = TRUE))

peers <- start_peers(groups, inputs, seed, if (gpubackend() == "cuda") intersect(peer_names, arguments[-(1:3)]))
references_file <- tempfile()
referee <- start_references(references_file)
# The headline cases are slow, and have few kernels.
for (trials in groups) if (trials[[1]]$size != "fixed") prepare(trials)
invisible(gc())
report_stage("cudamatrix is ready")
invisible(close(referee))
references <- readRDS(references_file)
report_stage("Base R's answers are known")
await_peers(peers)
report_stage("The peers are ready")
table <- do.call(rbind, lapply(groups, measure_group, references))
invisible(gc())
report_stage("cudamatrix is timed")
write.csv(table, arguments[[3]], row.names = FALSE)
for (name in peer_names) {
  table[[name]] <- peer_times(name, peers, table$case)
  # A run that is cut short keeps what it has measured.
  write.csv(table, arguments[[3]], row.names = FALSE)
  report_stage(paste(name, "is timed"))
}

table$ratio <- do.call(pmin, c(table[peer_names], na.rm = TRUE)) / table$ours
table <- table[order(table$right, table$ratio), ]
write.csv(table, arguments[[3]], row.names = FALSE)
options(width = 200, max.print = 1e5)
print(format(table[-2], digits = 3, scientific = FALSE, drop0trailing = TRUE), row.names = FALSE, right = FALSE)

invisible(capture.output(devices <- gpuquery()))
cat(sprintf("\n%s, seed %d; times in ms\n", devices[[gpudevice()]]$name, seed))
for (part in c(split(table, table$size), list(transform(table, size = "all")))) {
  cat(sprintf(
    "%-5s %4d cases with a peer: geometric mean %.2f, %d under 0.9\n",
    part$size[[1]], sum(!is.na(part$ratio)), geometric_mean(part$ratio), sum(part$ratio < 0.9, na.rm = TRUE)
  ))
}
cat(sum(!table$right), "wrong\n")
quit(status = !all(table$right))
