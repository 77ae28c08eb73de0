/* Time for progress, time-outs and benchmarks. */
#pragma once

/* Seconds since some fixed moment; never goes back. */
double clock_seconds(void);
