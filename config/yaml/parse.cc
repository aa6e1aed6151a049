#include "config/yaml/parse.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/node/node.h>  // Defined, so that clang-tidy does not take it for our Node.
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <array>
#include <exception>
#include <istream>
#include <optional>
#include <streambuf>
#include <utility>

#include "absl/strings/escaping.h"
#include "base/text.h"
#include "config/yaml/source_text.h"
#include "config/yaml/tree_builder.h"

namespace sloprobe::config::yaml {
namespace {

constexpr size_t kMaxFileSize = 32 << 20;
constexpr std::string_view kStandardTagPrefix = "tag:yaml.org,2002:";
constexpr std::array<std::string_view, 8> kPlainTags = {"str", "int", "float",     "bool",
                                                        "map", "seq", "timestamp", "merge"};

// The only way to stop yaml-cpp. The cause has been reported.
struct Abandoned : std::exception {};

// Feeds yaml-cpp. Within brackets it may read on without limit before it gives an event, keeping
// hundreds of bytes a token, so this bounds how far it gets ahead.
class MeteredInput : public std::streambuf {
 public:
  MeteredInput(std::string& text, const char* file, Problems& problems)
      : text_(text), place_{file, 1}, problems_(problems) {
    setg(text.data(), text.data(), text.data());
  }

  void NoteEvent() { open_brackets_ = separators_ = 0; }

 private:
  static constexpr size_t kChunkSize = 4096;
  static constexpr int kMaxOpenBrackets = 10'000;
  static constexpr int kMaxSeparators = 500'000;

  int_type underflow() override {
    const std::string_view chunk = std::string_view(text_).substr(egptr() - eback(), kChunkSize);
    if (chunk.empty()) return traits_type::eof();
    for (const char c : chunk) Count(c);
    setg(eback(), egptr(), egptr() + chunk.size());
    return traits_type::to_int_type(chunk.front());
  }

  void Count(char c) {
    if (c == '\n') ++place_.line;
    if (c == ']' || c == '}') --open_brackets_;
    if ((c == '[' || c == '{') && ++open_brackets_ > kMaxOpenBrackets) {
      Refuse(fmt::format("nested more than {} levels deep", TreeBuilder::kMaxDepth));
    }
    if ((c == ',' || c == '[' || c == '{') && ++separators_ > kMaxSeparators) {
      Refuse(fmt::format("one item holds more than {} values; split it", kMaxSeparators));
    }
  }

  void Refuse(std::string_view message) {
    problems_.Error(place_, "", message);
    throw Abandoned();
  }

  std::string& text_;
  Place place_;
  Problems& problems_;
  int open_brackets_ = 0;
  int separators_ = 0;
};

enum class Documents { kOne, kSeveral };

class EventReader : public YAML::EventHandler {
 public:
  EventReader(std::string& text, const char* file, Documents allowed, Arena& arena,
              Problems& problems)
      : file_(file),
        allowed_(allowed),
        arena_(arena),
        problems_(problems),
        input_(text, file, problems),
        builder_(text.size(), arena, problems) {}

  // The documents that are not empty. Throws Abandoned and yaml-cpp's exceptions.
  std::vector<const Node*> Read() {
    std::istream stream(&input_);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(*this)) {
      const Node* root = builder_.TakeRoot();
      if (root != nullptr && !root->is_null()) roots_.push_back(root);
    }
    return roots_;
  }

  Place last_scalar() const { return last_scalar_; }

 private:
  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma yaml-cpp gives empty documents for ever.
    if (mark.pos == document_start_) Refuse(mark, "unexpected punctuation; remove it");
    document_start_ = mark.pos;
  }

  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.AddLeaf(arena_.Null(At(mark)), anchor);
    Proceed();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    builder_.AddAlias(At(mark), anchor);
    Proceed();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    last_scalar_ = At(mark);
    const bool binary = tag.starts_with(kStandardTagPrefix) && tag.ends_with(":binary");
    CheckContent(mark, binary ? "!" : tag);
    if (FindInvalidUtf8(value) != std::string::npos) {
      problems_.Error(At(mark), "", "an escape here is not valid UTF-8; write it as \\uXXXX");
    }
    builder_.AddLeaf(arena_.Scalar(At(mark), binary ? DecodeBinary(mark, value) : value), anchor);
    Proceed();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    CheckContent(mark, tag);
    builder_.Open(At(mark), /*is_map=*/false, anchor);
    Proceed();
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    CheckContent(mark, tag);
    builder_.Open(At(mark), /*is_map=*/true, anchor);
    Proceed();
  }

  void OnSequenceEnd() override { builder_.Close(); }
  void OnMapEnd() override { builder_.Close(); }

  Place At(const YAML::Mark& mark) const { return {file_, mark.line + 1}; }

  void CheckContent(const YAML::Mark& mark, std::string_view tag) {
    if (allowed_ == Documents::kOne && !roots_.empty()) {
      Refuse(mark, "this comes after the end of the document; a file holds only one");
    }
    if (tag == "?" || tag == "!") return;
    if (!tag.starts_with(kStandardTagPrefix) ||
        std::ranges::count(kPlainTags, tag.substr(kStandardTagPrefix.size())) == 0) {
      problems_.Error(At(mark), "", "unknown tag; put a value that starts with ! in quotes");
    }
  }

  std::string DecodeBinary(const YAML::Mark& mark, const std::string& base64) {
    std::string bytes;
    if (!absl::Base64Unescape(base64, &bytes)) {
      problems_.Error(At(mark), "!!binary", "this is not base64");
    }
    return bytes;
  }

  void Proceed() {
    if (builder_.stopped() || problems_.full()) throw Abandoned();
    input_.NoteEvent();
  }

  void Refuse(const YAML::Mark& mark, std::string_view message) {
    problems_.Error(At(mark), "", message);
    throw Abandoned();
  }

  const char* file_;
  Documents allowed_;
  Arena& arena_;
  Problems& problems_;
  MeteredInput input_;
  TreeBuilder builder_;
  std::vector<const Node*> roots_;
  int document_start_ = -1;
  Place last_scalar_ = {file_, 1};
};

// yaml-cpp misses an unclosed quote when the last line is blank. A comment there makes it look.
void EndWithComment(std::string& text) {
  const size_t last = text.find_last_not_of(" \t");
  if (last != std::string::npos && text[last] == '\n') text.replace(last + 1, text.size(), "#");
}

// With a blank last line, the unclosed quote becomes the last scalar.
Place FindUnclosedQuote(std::string text, const char* file) {
  text += '\n';
  Arena arena;
  Problems ignored;
  EventReader reader(text, file, Documents::kSeveral, arena, ignored);
  try {
    reader.Read();
  } catch (const std::exception&) {
    return reader.last_scalar();
  }
  return reader.last_scalar();
}

std::string_view SyntaxRemedy(std::string_view message) {
  if (message.starts_with(YAML::ErrorMsg::INVALID_ESCAPE)) {
    return "use single quotes around text with backslashes";
  }
  if (message.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR)) {
    return "put a value that starts with * in quotes";
  }
  if (message.ends_with("flow not found")) return "check the brackets and commas up to here";
  return "check the indentation (spaces, not tabs) and the quotes up to here";
}

// What pasting leaves in a line, and yaml-cpp trips over only later or without naming it.
std::string_view PastingFault(std::string_view line) {
  const std::string_view content = line.substr(std::min(line.find_first_not_of(' '), line.size()));
  if (line.starts_with("```")) return "this is a Markdown fence; remove it";
  if (content.starts_with("//")) return "a comment starts with #, not //";
  if (content.starts_with("\u00a0") || content.find(":\u00a0") != std::string_view::npos) {
    return "this line has a no-break space; replace it with a plain one";
  }
  return "";
}

void ReportSyntaxError(const YAML::Exception& error, std::string_view text, const char* file,
                       Problems& problems) {
  const int last_line = std::max(error.mark.line + 1, 1);
  problems.Error({file, last_line}, "",
                 fmt::format("not valid YAML ({}); {}", error.msg, SyntaxRemedy(error.msg)));
  for (int line = 1; line <= last_line && !text.empty(); ++line) {
    const std::string_view current = text.substr(0, text.find('\n'));
    if (const std::string_view fault = PastingFault(current); !fault.empty()) {
      problems.Error({file, line}, "", fault);
    }
    text.remove_prefix(std::min(current.size() + 1, text.size()));
  }
}

std::vector<const Node*> ParseFile(std::string bytes, const char* file, Documents allowed,
                                   Arena& arena, Problems& problems) {
  if (bytes.size() > kMaxFileSize) {
    problems.Error({file, 1}, "", "the file is larger than the limit of 32 MiB");
    return {};
  }
  std::optional<std::string> text = PrepareSourceText(std::move(bytes), file, problems);
  if (!text) return {};
  EndWithComment(*text);
  try {
    return EventReader(*text, file, allowed, arena, problems).Read();
  } catch (const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      problems.Error(FindUnclosedQuote(*text, file), "", "this quote is never closed");
    } else {
      ReportSyntaxError(error, *text, file, problems);
    }
    return {};
  } catch (const Abandoned&) {
    return {};
  }
}

}  // namespace

const Node& Parse(std::string bytes, const std::string& file_name, Arena& arena,
                  Problems& problems) {
  const char* file = arena.FileName(file_name);
  const std::vector<const Node*> roots =
      ParseFile(std::move(bytes), file, Documents::kOne, arena, problems);
  return roots.empty() ? *arena.Null({file, 1}) : *roots.front();
}

std::vector<const Node*> ParseDocuments(std::string bytes, const std::string& file_name,
                                        Arena& arena, Problems& problems) {
  return ParseFile(std::move(bytes), arena.FileName(file_name), Documents::kSeveral, arena,
                   problems);
}

}  // namespace sloprobe::config::yaml
