// An edit to host code changes cicc's input, though seldom its output. Nothing short of cicc's front end can tell,
// since host code decides which kernels are instantiated; but the optimiser, which may take ten times as long, can be
// skipped. The PTX of an earlier run is used again when both of these are what they were then:
//
// 1. The preprocessed source, without the bodies of its plain host functions. This costs no process, so an edit to a
//    kernel goes straight to the whole cicc.
// 2. The device code as the front end lowers it, which `cicc --device-syntax-only` writes along with the launch stubs.
//
// It assumes that the PTX follows from the lowered code, the command, and what the earlier run read. The first test is
// only a cheap guess; the second, made by cicc itself on the new source, is what makes it sound. Line numbers are left
// out of both, so it is not used where they reach the PTX: with debug or line information, or in a variable's name.
#pragma once

#include "engine/executor.h"
#include "nvcc/nvcc_steps.h"

namespace gpumake {

constexpr std::string_view kFrontEndOnly = "--device-syntax-only";

// Returns whether it applies to this command.
bool allow_device_reuse(Executor& executor, const NvccStep& cicc, Action& action);

// cicc's input. Empty unless it makes PTX alone, with no line numbers in it.
std::optional<Path> source_of_reusable_ptx(const NvccStep& cicc);
// Of the command and its tools, without its inputs.
Digest key_of_command(std::string_view purpose, const Action& action, Executor& executor);

Digest digest_without_host_bodies(std::string_view preprocessed);
// Of what a device link reads in objects. Other files count whole.
std::optional<Digest> digest_of_device_parts(const Paths& link_inputs);

}  // namespace gpumake
