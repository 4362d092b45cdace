/* The cursor is a place in the data, so it stays put when the scale changes. */
#include "cuwhy/ui/explorer.h"

#include "cuwhy/report/map.h"
#include "cuwhy/ui/terminal.h"

#include <curses.h>

static int map_width(void)
{
    return COLS - 2;
}

static int map_height(void)
{
    return LINES - 2;
}

static void draw(const Atlas *atlas, const MapView *view)
{
    Doc doc = {0};
    erase();
    map_write(&doc, atlas, view, map_width(), map_height());
    terminal_draw((Area){0, 1, map_height(), map_width()}, &doc);
    doc_clear(&doc);
    map_write_place(&doc, atlas, view->at);
    doc_clip(&doc);
    doc_put(&doc, STYLE_CHOSEN, "Arrows move · + - zoom · %sEnter picks · Esc leaves",
            atlas->whole[2] > 1 ? "PageUp PageDown layer · " : "");
    terminal_draw((Area){LINES - 2, 1, 2, COLS - 1}, &doc);
    doc_free(&doc);
    move(LINES - 1, COLS - 1);
    refresh();
}

static void obey(const Atlas *atlas, MapView *view, int key)
{
    static const struct {
        int key, letter, axis, sign;
    } moves[] = {
        {KEY_LEFT, 'h', 0, -1}, {KEY_RIGHT, 'l', 0, 1},  {KEY_UP, 'k', 1, -1},
        {KEY_DOWN, 'j', 1, 1},  {KEY_PPAGE, '<', 2, -1}, {KEY_NPAGE, '>', 2, 1},
    };
    Scale scales[2];
    map_scales(atlas, view, map_width(), map_height(), scales);
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        const int axis = moves[i].axis;
        if (key == moves[i].key || key == moves[i].letter) {
            const Wide moved = view->at[axis] + moves[i].sign * (axis < 2 ? scales[axis].step : 1);
            view->at[axis] = number_max(number_min(moved, atlas->whole[axis] - 1), 0);
        }
    }
    for (int axis = 0; axis < 2 && (key == KEY_HOME || key == KEY_END); axis++)
        view->at[axis] = key == KEY_HOME ? 0 : atlas->whole[axis] - 1;
    const bool closest = scales[0].stretch > 1 && scales[1].step == 1;
    view->zoom += (key == '+' || key == '=') && !closest && view->zoom < 100;
    view->zoom -= key == '-' && view->zoom > 0;
}

bool explorer_run(const Atlas *atlas, const Wide at[3], ThreadId *picked)
{
    MapView view = {.at = {at[0], at[1], at[2]}, .marked = true};
    for (int key = TERMINAL_NO_KEY;
         key != TERMINAL_ESCAPE && key != 'q' && key != KEY_F(4) && key != KEY_F(10);) {
        obey(atlas, &view, key);
        draw(atlas, &view);
        key = terminal_read_key();
        if ((key == '\r' || key == '\n' || key == KEY_ENTER) &&
            atlas_thread_at(atlas, view.at, picked))
            return true;
    }
    return false;
}
