#pragma once

#include <chrono>
#include <string>

/// Serves until its standard input ends.
int serve(const std::string& address, std::chrono::milliseconds lease);

/// Reads the start of three queries' results, and closes none of the cursors.
int query(const std::string& address);
