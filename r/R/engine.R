# Calls into Rust.

# Rust asks this between steps. R hears an interrupt only while it runs, and a sleep lets it.
engine <- function(job, ...) {
  interrupt <- NULL
  poll <- function(line) {
    listen <- function() {
      if (interactive() && nzchar(line)) {
        cat(line, file = stderr())
      }
      allowInterrupts(Sys.sleep(1e-4))
      FALSE
    }
    tryCatch(listen(), interrupt = function(condition) {
      interrupt <<- condition
      TRUE
    })
  }
  arguments <- list(...)
  tryCatch(suspendInterrupts(.Call(C_engine, job, arguments, poll)), error = function(error) {
    if (!is.null(interrupt)) {
      signalCondition(interrupt)
      invokeRestart("abort")
    }
    stop(errorCondition(conditionMessage(error), class = "silvics_error"))
  })
}

refuse <- function(...) {
  stop(errorCondition(paste0(...), class = "silvics_error"))
}

warn <- function(messages) {
  for (message in messages) {
    warning(message, call. = FALSE)
  }
}

# Rust takes UTF-8 only, and would read anything else as an empty string.
as_utf8 <- function(text) {
  converted <- ifelse(
    Encoding(text) == "unknown" & validUTF8(text) & !l10n_info()$`Latin-1`,
    `Encoding<-`(text, "UTF-8"),
    enc2utf8(text)
  )
  if (!all(validUTF8(as.character(converted)))) {
    refuse("some text is not valid in its encoding; convert it with iconv()")
  }
  as.character(converted)
}

as_options <- function(options) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    refuse("every option needs its name")
  }
  # Unlike other options, a seed of NULL is not the default but a draw from R's generator.
  if ("seed" %in% names(options) && is.null(options[["seed"]])) {
    options$seed <- sample.int(.Machine$integer.max, 1)
  }
  if (!is.null(options[["class_weight"]])) {
    options$class_weight <- as.list(options$class_weight)
  }
  if (!is.null(options[["positive"]])) {
    options$positive <- as.character(options$positive)
  }
  rapply(options, as_utf8, classes = "character", how = "replace")
}

# Separates the options that are still open once a forest is fitted.
split_options <- function(options) {
  options <- as_options(options)
  late <- names(options) %in% engine("importance_options")
  list(fit = options[!late], measures = options[late])
}
