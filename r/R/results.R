# Results: lists shaped like the JSON, which they carry along for Rust to render.

as_document <- function(json, class, ...) {
  structure(engine("parse", json = json), json = json, ..., class = c(class, "silvics_document"))
}

as_results <- function(json) {
  as_document(json, "silvics_results")
}

as_rendered <- function(forms, class) {
  as_document(forms[1], class, screen = forms[2], html = forms[3])
}

silvics_json <- function(x) {
  if (!inherits(x, "silvics_document")) {
    refuse("give a result of silvics")
  }
  attr(x, "json")
}

render <- function(x, form) {
  known <- attr(x, form, exact = TRUE)
  if (is.null(known)) engine("render", json = silvics_json(x), form = form) else known
}

silvics_compare <- function(a, b) {
  json <- function(x) silvics_json(if (is.character(x)) silvics_load(x) else x)
  as_rendered(engine("compare", a = json(a), b = json(b)), "silvics_comparison")
}

silvics_sweep <- function(..., threads = NULL) {
  as_rendered(engine("sweep", options = as_options(list(...)), threads = threads), "silvics_sweep")
}

silvics_html <- function(x, file = NULL) {
  page <- structure(render(x, "html"), class = "silvics_html")
  if (is.null(file)) {
    return(page)
  }
  writeBin(charToRaw(page), file)
  invisible(file)
}

print.silvics_html <- function(x, ...) {
  file <- tempfile(fileext = ".html")
  writeBin(charToRaw(x), file)
  if (interactive()) {
    getOption("viewer", utils::browseURL)(file)
  } else {
    cat(file, "\n")
  }
  invisible(x)
}

# The report goes in an iframe, so that its styles cannot touch those of the document.
knit_print.silvics_html <- function(x, ...) { # nolint: object_name_linter.
  signs <- c("&" = "&amp;", "\"" = "&quot;", "<" = "&lt;", "\n" = " ")
  page <- Reduce(
    function(text, sign) gsub(sign, signs[[sign]], text, fixed = TRUE),
    names(signs),
    unclass(x)
  )
  frame <- '<iframe title="silvics report" style="width: 100%; height: 720px; border: 0" srcdoc="'
  knitr::asis_output(paste0("\n```{=html}\n", frame, page, "\"></iframe>\n```\n"))
}

print.silvics_document <- function(x, ...) {
  cat(render(x, "screen"))
  invisible(x)
}

summary.silvics_results <- function(object, ...) {
  structure(list(), screen = render(object, "all"), class = "silvics_document")
}

as_table <- function(x, part) {
  list2DF(engine("table", json = silvics_json(x), part = part))
}

# nolint start: object_name_linter.
as.data.frame.silvics_results <- function(x, row.names = NULL, optional = FALSE, ..., what = NULL) {
  default <- if (is.null(x[["importance"]])) "performance" else "importance"
  parts <- c("importance", "performance", "findings", "validation")
  as_table(x, match.arg(c(what, default)[1], parts))
}

as.data.frame.silvics_comparison <- function(x, row.names = NULL, optional = FALSE, ...) {
  as_table(x, "differences")
}

as.data.frame.silvics_sweep <- function(x, row.names = NULL, optional = FALSE, ...) {
  as_table(x, "sweep")
}
# nolint end
