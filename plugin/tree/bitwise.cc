#include "plugin/tree/bitwise.h"

namespace
{

class Finder
{
  public:
    Finder(Flow *flow, const Body &body) : flow(flow), body(body), tokens(body.syntax.tokens.at)
    {
    }

    void find(tree *code)
    {
        int first = 1;
        while (first < body.syntax.tokens.count && !may_be_bitwise(first))
            first++;
        if (first >= body.syntax.tokens.count)
            return;
        walk_tree_without_duplicates(code, note_node, this);
        EACH (condition, body.syntax.conditions)
            tested.insert(peeled(condition->range, true).first);
        for (int at = first; at < body.syntax.tokens.count; at++)
            if (!judged.count(at) && is_bitwise(at))
                judge(chain_around(at));
        report();
    }

  private:
    Flow *flow;
    const Body &body;
    const Token *tokens;
    std::map<std::string, bool> is_bool; /* by name: all that have it are, or give, a bool */
    std::set<location_t> foreign;        /* of calls, and of operations on vectors */
    std::set<int> tested, judged;        /* the first tokens of conditions; operators */
    std::vector<Range> found;

    static tree note_node(tree *where, int *, void *data)
    {
        auto *finder = static_cast<Finder *>(data);
        tree node = *where, type = EXPR_P(node) || DECL_P(node) ? TREE_TYPE(node) : NULL_TREE;
        if (type && EXPR_P(node) && (VL_EXP_CLASS_P(node) || VECTOR_TYPE_P(type)))
            finder->foreign.insert(get_pure_location(EXPR_LOCATION(node)));
        if (!type || !DECL_P(node) || !DECL_NAME(node))
            return NULL_TREE;
        while (TREE_CODE(type) == ARRAY_TYPE || POINTER_TYPE_P(type) || FUNC_OR_METHOD_TYPE_P(type))
            type = TREE_TYPE(type);
        finder->is_bool.emplace(IDENTIFIER_POINTER(DECL_NAME(node)), true).first->second &=
            TREE_CODE(type) == BOOLEAN_TYPE;
        return NULL_TREE;
    }

    bool is_one_of(int at, std::initializer_list<const char *> spellings) const
    {
        return tokens[at].kind == TOKEN_OPERATOR &&
               std::any_of(spellings.begin(), spellings.end(),
                           [&](const char *own) { return strcmp(own, tokens[at].text) == 0; });
    }

    /* As far as the tokens tell alone. */
    bool may_be_bitwise(int at) const
    {
        TokenKind kind = tokens[at - 1].kind;
        return is_one_of(at, {"&", "|", "bitand", "bitor"}) && !tokens[at].system &&
               !tokens[at].unevaluated &&
               (closes(at - 1) || kind == TOKEN_NAME || kind == TOKEN_LITERAL ||
                kind == TOKEN_STEP || kind == TOKEN_KEYWORD);
    }

    bool is_bitwise(int at) const
    {
        return may_be_bitwise(at) && (tokens[at - 1].kind != TOKEN_CLOSE_PAREN ||
                                      (!is_cast(at - 1) && !ends_head(at - 1)));
    }

    int after(int at) const
    {
        return std::max(at, tokens[at].partner) + 1;
    }

    int before(int at) const
    {
        return (closes(at) ? tokens[at].partner : at) - 1;
    }

    bool closes(int at) const
    {
        return tokens[at].kind == TOKEN_CLOSE_PAREN || tokens[at].kind == TOKEN_CLOSE_BRACKET;
    }

    bool is_cast(int close) const
    {
        int open = tokens[close].partner;
        const Token &first = tokens[open + 1];
        TokenKind outside = tokens[open - 1].kind;
        return outside != TOKEN_NAME && outside != TOKEN_SIZEOF && !tokens[open - 1].opaque &&
               (tokens[close - 1].kind == TOKEN_STAR || first.names_type ||
                (first.kind >= TOKEN_SPECIFIER && first.kind <= TOKEN_TYPEOF) ||
                (first.kind == TOKEN_NAME && open + 2 == close && !is_bool.count(first.text)));
    }

    /* Whether the parenthesis ends the head of an `if` or a loop. */
    bool ends_head(int at) const
    {
        TokenKind word = tokens[before(at)].kind;
        return tokens[at].kind == TOKEN_CLOSE_PAREN && word >= TOKEN_IF && word <= TOKEN_SWITCH &&
               word != TOKEN_ELSE && word != TOKEN_DO;
    }

    /* Whether the token binds more loosely than `|`, or is no part of an expression. */
    bool ends_chain(int at) const
    {
        TokenKind kind = tokens[at].kind;
        return kind == TOKEN_END || (kind >= TOKEN_OPEN_BRACE && kind <= TOKEN_UPDATE) ||
               kind == TOKEN_AND || kind == TOKEN_OR || (kind >= TOKEN_IF && kind <= TOKEN_TRY) ||
               kind >= TOKEN_PRAGMA;
    }

    Range chain_around(int at) const
    {
        int first = at - 1, end = at + 1;
        while (!ends_chain(first) && tokens[first].partner <= first && !ends_head(first))
            first = before(first);
        while (!ends_chain(end) && !closes(end))
            end = after(end);
        return {first + 1, end};
    }

    /* Without the parentheses around it and, if wanted, each `!` and hint before those. */
    Range peeled(Range range, bool with_negations) const
    {
        for (;;) {
            int open = range.first;
            while (with_negations && tokens[open].kind == TOKEN_NOT)
                open++;
            bool is_hint = with_negations && tokens[open].kind == TOKEN_EXPECT;
            open += is_hint;
            if (tokens[open].kind != TOKEN_OPEN_PAREN || after(open) != range.end)
                return range;
            range = {open + 1, range.end - 1};
            for (int at = range.first; is_hint && at < range.end; at = after(at))
                range.end = tokens[at].kind == TOKEN_COMMA ? at : range.end;
        }
    }

    std::vector<Range> operands_of(Range chain) const
    {
        std::vector<Range> operands = {chain};
        for (int at = after(chain.first); at < chain.end; at = after(at))
            if (is_bitwise(at)) {
                operands.back().end = at;
                operands.push_back({at + 1, chain.end});
            }
        return operands;
    }

    bool is_constant(Range range) const
    {
        for (int at = range.first; at < range.end; at++)
            if (tokens[at].kind == TOKEN_NAME && is_bool.count(tokens[at].text))
                return false;
        return true;
    }

    bool is_truth(Range whole) const
    {
        Range range = peeled(whole, false);
        const Token *name = nullptr;
        bool compares = false, computes = false;
        for (int at = range.first; at < range.end; at = after(at)) {
            TokenKind kind = tokens[at].kind;
            if (kind >= TOKEN_COMMA && kind <= TOKEN_UPDATE)
                return false;
            compares |= kind == TOKEN_AND || kind == TOKEN_OR ||
                        is_one_of(at, {"<", ">", "<=", ">=", "==", "!=", "not_eq"});
            computes |= (kind == TOKEN_OPERATOR && strcmp(tokens[at].text, "::") != 0) ||
                        (kind == TOKEN_STAR && at > range.first);
            name = kind == TOKEN_NAME ? &tokens[at] : name;
        }
        std::vector<Range> operands = operands_of(range);
        if (operands.size() > 1)
            return std::all_of(operands.begin(), operands.end(),
                               [this](Range operand) { return is_truth(operand); });
        auto known = name ? is_bool.find(name->text) : is_bool.end();
        return compares || (!computes && (tokens[range.first].kind == TOKEN_NOT ||
                                          (known != is_bool.end() && known->second)));
    }

    /* In a test, one truth makes a truth of the whole. Elsewhere it may be a bit among others. */
    void judge(Range chain)
    {
        size_t truths = 0, variables = 0;
        bool is_test = tested.count(chain.first);
        /* The call of an operator that gives an object has lost its place. */
        bool is_foreign = !is_test && (is_bool.count("operator&") || is_bool.count("operator|"));
        std::vector<Range> operands = operands_of(chain);
        for (Range operand : operands) {
            judged.insert(operand.end < chain.end ? operand.end : ABSENT);
            is_foreign |= operand.end < chain.end &&
                          foreign.count(get_pure_location(body.locations[size_t(operand.end)]));
            bool varies = !is_constant(operand);
            variables += varies;
            truths += varies && is_truth(operand);
        }
        if (is_foreign || variables < 2 || truths < (is_test ? 1 : operands.size()))
            return;
        found.push_back(chain);
    }

    /* `(a & b) | c` is reported once, and so are the copies that a system macro makes. */
    void report()
    {
        std::sort(found.begin(), found.end(), [](Range a, Range b) { return a.first < b.first; });
        std::set<std::tuple<int, int, int, std::string>> reported;
        int end = 0;
        for (Range chain : found) {
            if (chain.first < end)
                continue;
            end = chain.end;
            Place place = range_place(&body.syntax, &unit.sources, chain);
            const char *text = range_text(&body.syntax, &unit.sources, chain);
            if (reported.emplace(place.file, place.line, place.column, text).second)
                PUSH(flow->arena, flow->bitwise, Bitwise{place, text});
        }
    }
};

} // namespace

void find_bitwise_logic(Flow *flow, const Body &body, tree *code)
{
    Finder(flow, body).find(code);
}
