#pragma once

#include <chrono>
#include <string>

// The commands that look at a running process. They throw std::runtime_error if they cannot.

namespace tenure::process {

using Seconds = std::chrono::duration<double>;

void list_processes();

/// Shows frames until the heap ends, or `frames` of them if that is not 0.
void show_top(int process, Seconds interval, unsigned frames);

/// Prints its counters in Prometheus's text format.
void print_metrics(int process);

/// Has the process run `command`, and prints its reply. `file` may be empty.
void send_command(int process, const std::string& command, const std::string& file,
                  Seconds timeout);

} // namespace tenure::process
