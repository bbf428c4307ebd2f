#include "frazil/display/text_grid.h"

#include <algorithm>
#include <array>

#include "frazil/base/check.h"
#include "frazil/display/characters.h"

namespace frazil {
namespace {

// Each line of a style is four characters: its left end, its fill, a crossing and its right end.
// An underscore draws nothing, and an empty line is left out.
struct Style {
  std::string_view name;
  std::string_view top;
  std::string_view cells;
  std::string_view under_header;
  std::string_view between_rows;
  std::string_view bottom;
};

constexpr std::array kStyles = {
    Style{"UTF8_FULL_CONDENSED", "┌─┬┐", "│ ┆│", "╞═╪╡", "", "└─┴┘"},
    Style{"UTF8_FULL", "┌─┬┐", "│ ┆│", "╞═╪╡", "├╌┼┤", "└─┴┘"},
    Style{"UTF8_NO_BORDERS", "", "_ ┆_", "_═╪_", "_╌┼_", ""},
    Style{"UTF8_BORDERS_ONLY", "┌──┐", "│  │", "╞══╡", "", "└──┘"},
    Style{"UTF8_HORIZONTAL_ONLY", "_──_", "_  _", "_══_", "_──_", "_──_"},
    Style{"ASCII_FULL", "+-++", "| ||", "+==+", "|-+|", "+-++"},
    Style{"ASCII_FULL_CONDENSED", "+-++", "| ||", "+==+", "", "+-++"},
    Style{"ASCII_NO_BORDERS", "", "_ |_", "_==_", "_-+_", ""},
    Style{"ASCII_BORDERS_ONLY", "+--+", "|  |", "+==+", "|  |", "+--+"},
    Style{"ASCII_BORDERS_ONLY_CONDENSED", "+--+", "|  |", "+==+", "", "+--+"},
    Style{"ASCII_HORIZONTAL_ONLY", "_--_", "_  _", "_==_", "_--_", "_--_"},
    Style{"ASCII_MARKDOWN", "", "| ||", "|-||", "", ""},
    Style{"MARKDOWN", "", "| ||", "|-||", "", ""},
    Style{"NOTHING", "", "_ __", "", "", ""},
};

// A space on each side of a cell.
constexpr size_t kPadding = 2;

const Style& style_named(std::string_view name) {
  const auto* style = std::ranges::find(kStyles, name, &Style::name);
  if (style == kStyles.end()) fail<ArgumentError>("there is no table style named '{}'", name);
  return *style;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != text.npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

// Breaks at spaces, and within a word only if that is too long for a line of its own.
void wrap_line(std::string_view text, size_t width, std::vector<std::string>& lines) {
  // A line with no more room than this takes no further word.
  constexpr size_t kLeastRoom = 2;
  std::string line;
  const auto end_line = [&] { lines.push_back(std::exchange(line, {})); };
  for (std::string_view word : split(text, ' ')) {
    while (true) {
      const size_t used = line.empty() ? 0 : display_width(line) + 1;
      const size_t room = width - std::min(width, used);
      const size_t needed = display_width(word);
      if (used + needed <= width) {
        line += (line.empty() ? "" : " ") + std::string(word);
        if (display_width(line) + kLeastRoom > width) end_line();
        break;
      }
      if (line.empty() || (needed > width && room > kLeastRoom)) {
        const bool is_first = line.empty();
        line += (is_first ? "" : " ") + std::string(take_fitting(word, room, is_first));
      }
      end_line();
    }
  }
  if (!line.empty()) end_line();
}

std::vector<std::string> wrap_cell(std::string_view cell, size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(cell, '\n')) {
    if (display_width(line) <= width) {
      lines.emplace_back(line);
    } else {
      wrap_line(line, width, lines);
    }
  }
  return lines;
}

size_t wrapped_width(const GridColumn& column, size_t limit) {
  size_t width = 1;
  for (const std::string& cell : column.cells) {
    for (const std::string& line : wrap_cell(cell, limit)) {
      width = std::max(width, display_width(line));
    }
  }
  return width;
}

// Shares out `room` among the columns' contents. A column that needs less than an even share, as
// it is or once wrapped, leaves the rest to the others.
class WidthSharer {
 public:
  WidthSharer(const std::vector<GridColumn>& columns, size_t room, size_t widest)
      : columns_(columns),
        widths_(columns.size()),
        room_(room),
        open_(columns.size()),
        widest_(widest) {}

  std::vector<size_t> share() {
    // Wrapping that saves less than this is not worth a column of uneven width.
    constexpr size_t kLeastSaving = 3;
    settle_each([&](const GridColumn& column) {
      const size_t natural = std::max<size_t>(wrapped_width(column, SIZE_MAX), 1);
      return natural <= column.least_width ? natural : 0;
    });
    settle_each([&](const GridColumn& column) {
      const size_t natural = std::min(wrapped_width(column, SIZE_MAX), widest_);
      return natural <= even_share() ? natural : 0;
    });
    settle_each([&](const GridColumn& column) {
      return column.least_width > even_share() ? column.least_width : 0;
    });
    if (room_ > 2 * open_) {
      settle_each([&](const GridColumn& column) {
        const size_t wrapped = wrapped_width(column, std::max<size_t>(even_share(), 1));
        return wrapped + kLeastSaving <= even_share() ? wrapped : 0;
      });
    }
    for (size_t i = 0; i < widths_.size(); ++i) {
      if (widths_[i] == 0) settle(i, std::max<size_t>(divide_up(room_, open_), 1));
    }
    return widths_;
  }

 private:
  size_t even_share() const { return room_ / open_; }

  void settle(size_t index, size_t width) {
    width = std::min(width, widest_);
    widths_[index] = width;
    room_ -= std::min(room_, width);
    --open_;
  }

  // `width_of` gives zero for a column that it leaves open. Settling one may settle another.
  template <typename WidthOf>
  void settle_each(const WidthOf& width_of) {
    for (size_t before = SIZE_MAX; open_ < before;) {
      before = open_;
      for (size_t i = 0; i < widths_.size(); ++i) {
        const size_t width = widths_[i] == 0 ? width_of(columns_[i]) : 0;
        if (width > 0) settle(i, width);
      }
    }
  }

  const std::vector<GridColumn>& columns_;
  std::vector<size_t> widths_;
  size_t room_;
  size_t open_;
  size_t widest_;
};

class Line {
 public:
  explicit Line(std::string_view pattern) : is_drawn_(!pattern.empty()) {
    for (size_t i = 0; !pattern.empty(); ++i) {
      const std::string_view part = take_fitting(pattern, 1, true);
      parts_.at(i) = part == "_" ? "" : part;
    }
  }

  size_t border_width(size_t columns) const {
    return display_width(parts_[0]) + display_width(parts_[3]) +
           display_width(parts_[2]) * (std::max<size_t>(columns, 1) - 1);
  }

  void draw(std::string& out, const std::vector<std::string>& cells) const {
    out += parts_[0];
    for (size_t i = 0; i < cells.size(); ++i) out.append(i > 0 ? parts_[2] : "").append(cells[i]);
    out.append(parts_[3]).append("\n");
  }

  void draw_rule(std::string& out, const std::vector<size_t>& widths) const {
    if (!is_drawn_) return;
    std::vector<std::string> fills(widths.size());
    for (size_t i = 0; i < widths.size(); ++i) {
      for (size_t k = 0; k < widths[i] + kPadding; ++k) fills[i] += parts_[1];
    }
    draw(out, fills);
  }

  Line with_corners(std::string_view left, std::string_view right) const {
    Line line = *this;
    if (display_width(parts_[0]) < parts_[0].size())
      line.parts_ = {left, parts_[1], parts_[2], right};
    return line;
  }

 private:
  bool is_drawn_;
  std::array<std::string_view, 4> parts_;
};

std::string padded(std::string_view text, size_t width, Alignment alignment) {
  const size_t spare = width - std::min(width, display_width(text));
  size_t left = alignment == Alignment::Right ? spare : 0;
  if (alignment == Alignment::Center) left = divide_up(spare, 2);
  return std::string(left + 1, ' ') + std::string(text) + std::string(spare - left + 1, ' ');
}

void draw_row(std::string& out, const Line& line, const Grid& grid, size_t row,
              const std::vector<size_t>& widths) {
  std::vector<std::vector<std::string>> cells;
  size_t height = 0;
  for (size_t i = 0; i < widths.size(); ++i) {
    cells.push_back(wrap_cell(grid.columns[i].cells[row], widths[i]));
    height = std::max(height, cells.back().size());
  }
  std::vector<std::string> parts(widths.size());
  for (size_t k = 0; k < height; ++k) {
    for (size_t i = 0; i < widths.size(); ++i) {
      parts[i] =
          padded(k < cells[i].size() ? cells[i][k] : "", widths[i], grid.columns[i].alignment);
    }
    line.draw(out, parts);
  }
}

}  // namespace

std::string truncate_text(std::string text, size_t count, std::string_view ellipsis) {
  size_t bytes = 0;
  for (; count > 0 && bytes < text.size(); --count) {
    bytes += first_character(std::string_view(text).substr(bytes)).bytes;
  }
  if (bytes < text.size()) text.replace(bytes, text.npos, ellipsis);
  return text;
}

void check_grid_style(std::string_view style) { style_named(style); }

std::string draw_grid(const Grid& grid, const PrintOptions& options) {
  const Style& style = style_named(options.style);
  const Line cells(style.cells);
  const size_t count = grid.columns.size();
  const size_t frame = cells.border_width(count) + kPadding * count;
  const size_t widest =
      std::min(options.string_length, SIZE_MAX / 2) + display_width(options.values.ellipsis);
  const std::vector<size_t> widths =
      WidthSharer(grid.columns, options.width - std::min(options.width, frame), widest).share();

  const Line top(style.top);
  const Line bottom(style.bottom);
  std::string out;
  (options.rounded_corners ? top.with_corners("╭", "╮") : top).draw_rule(out, widths);
  for (size_t row = 0; row < grid.rows; ++row) {
    draw_row(out, cells, grid, row, widths);
    if (row == 0 && grid.has_header) {
      Line(style.under_header).draw_rule(out, widths);
    } else if (row + 1 < grid.rows) {
      Line(style.between_rows).draw_rule(out, widths);
    }
  }
  (options.rounded_corners ? bottom.with_corners("╰", "╯") : bottom).draw_rule(out, widths);
  if (!out.empty()) out.pop_back();
  return out;
}

}  // namespace frazil
