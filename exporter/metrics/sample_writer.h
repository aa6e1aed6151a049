#ifndef SLOPROBE_EXPORTER_METRICS_SAMPLE_WRITER_H_
#define SLOPROBE_EXPORTER_METRICS_SAMPLE_WRITER_H_

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace sloprobe::exporter {

// Appends the HELP and TYPE lines. `help` has no backslash or line break.
void AppendFamilyHeader(std::string_view name, std::string_view help, std::string_view type,
                        std::string& out);

// Appends `name="value"`, escaped for Prometheus's text format and made valid UTF-8.
void AppendLabel(std::string_view name, std::string_view value, std::string& out);

// The shortest text that reads back as `value`.
void AppendNumber(double value, std::string& out);

// Writes the samples of one family for one target. prometheus-cpp's serializer would need every
// label of every series copied into a struct first; here a target's labels are rendered once.
class SampleWriter {
 public:
  using OwnLabels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // `shared_labels` is what AppendLabel wrote, joined by commas, and is not empty.
  SampleWriter(std::string_view family, std::string_view shared_labels, std::string& out)
      : family_(family), shared_labels_(shared_labels), out_(out) {}

  void Add(double value, OwnLabels labels = {}) { AddPart("", value, labels); }
  // For a histogram's "_bucket", "_sum" and "_count".
  void AddPart(std::string_view suffix, double value, OwnLabels labels = {});

 private:
  std::string_view family_;
  std::string_view shared_labels_;
  std::string& out_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_SAMPLE_WRITER_H_
