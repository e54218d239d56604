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

# Starts base R on a group's ordinary data, in forked processes.
start_references <- function(trials, frame) {
  trials <- Filter(function(trial) is.null(trial$holds), trials)
  used_by <- function(trial) inputs_named_in(trial$base, trial, inputs)
  used <- function(trials) as.character(unique(unlist(lapply(trials, used_by))))
  by_element <- vapply(trials, `[[`, NA, "each")
  whole <- list2env(gathergpu(mget(used(trials[!by_element]), frame)), parent = frame)
  sampled <- lapply(mget(used(trials[by_element]), frame), function(x) gathergpu(x[spread_over(length(x))]))
  reference <- function(trial) {
    ordinary <- if (trial$each) list2env(sampled, parent = frame) else new.env(parent = whole)
    try(sample_of(suppressWarnings(eval(with_result(trial$base), ordinary))))
  }
  parallel::mcparallel(parallel::mclapply(trials, reference, mc.cores = 5))
}

# Loads our kernels, while the peers load theirs.
prepare <- function(trials) {
  frame <- group_frame(trials[[1]], inputs, seed)
  references <- start_references(trials, frame)
  for (trial in trials) {
    own <- trial_frame(trial, inputs, frame)
    load_kernels <- if (trial$size == "small") run_until_compiled else warm_up
    try(load_kernels(function() eval(timed_code(trial), own)), silent = TRUE)
  }
  references
}

is_right <- function(trial, frame, expected) {
  out <- eval(with_result(trial$call), frame)
  if (is.null(trial$holds)) {
    return(agree(sample_of(out), expected, trial$type))
  }
  isTRUE(eval(trial$holds, list(out = out, near = near_in(trial$type)), frame))
}

measure <- function(trial, frame, expected) {
  code <- compiler::compile(timed_code(trial))
  own <- trial_frame(trial, inputs, frame)
  mget(inputs_named_in(trial$call, trial, inputs), frame)
  # This gives idle memory back, so that no case gains from the pool that another has grown.
  if (trial$size != "small") gc(full = FALSE)
  time <- median_ms(function() eval(code, own)) / calls_at_a_time(trial)
  right <- is_right(trial, trial_frame(trial, inputs, frame), expected)
  data.frame(case = trial$label, size = trial$size, ours = time, right)
}

measure_group <- function(trials, references) {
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
references <- do.call(c, unname(parallel::mccollect(lapply(groups, prepare))))
# Each collection shrinks R's heap a little, which the host copies have blown up.
for (k in 1:20) gc()
report_stage("Base R's answers are known")
await_peers(peers)
report_stage("The peers are ready")
table <- do.call(rbind, lapply(groups, measure_group, references))
invisible(gc())
report_stage("cudamatrix is timed")
write.csv(table, arguments[[3]], row.names = FALSE)
for (name in peer_names) table[[name]] <- peer_times(name, peers, table$case)
report_stage("The peers are timed")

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
