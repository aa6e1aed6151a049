#include "exporter/metrics/sample_writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "base/text.h"

namespace sloprobe::exporter {

void AppendFamilyHeader(std::string_view name, std::string_view help, std::string_view type,
                        std::string& out) {
  out.append("# HELP ").append(name).append(" ").append(help);
  out.append("\n# TYPE ").append(name).append(" ").append(type).append("\n");
}

void AppendLabel(std::string_view name, std::string_view value, std::string& out) {
  out += name;
  out += "=\"";
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(value, plain)) {
    out += value;
  } else {
    for (const char c : ToValidUtf8(value)) {
      if (c == '"' || c == '\\' || c == '\n') out += '\\';
      out += c == '\n' ? 'n' : c;
    }
  }
  out += '"';
}

void AppendNumber(double value, std::string& out) {
  std::array<char, 32> text;
  // Most values are whole, and those are several times quicker to write as integers.
  const bool whole = std::abs(value) < 1e15 && value == std::trunc(value);
  char* end = whole ? std::to_chars(text.begin(), text.end(), static_cast<int64_t>(value)).ptr
                    : std::to_chars(text.begin(), text.end(), value).ptr;
  out.append(text.data(), end - text.data());
}

void SampleWriter::AddPart(std::string_view suffix, double value, OwnLabels labels) {
  out_ += family_;
  out_ += suffix;
  out_ += '{';
  out_ += shared_labels_;
  for (const auto& [name, text] : labels) {
    out_ += ',';
    AppendLabel(name, text, out_);
  }
  out_ += "} ";
  AppendNumber(value, out_);
  out_ += '\n';
}

}  // namespace sloprobe::exporter
