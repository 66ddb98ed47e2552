/* What a program may define for itself, to link with -fsanitize-coverage=trace-pc. */
void __sanitizer_cov_trace_pc(void)
{
}
