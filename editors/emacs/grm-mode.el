;;; grm-mode.el --- Major mode for grammarc's .grm files  -*- lexical-binding: t -*-

;;; Commentary:
;; Highlighting and comments. `M-x eglot' adds all that grammarc-lsp offers.

;;; Code:
(require 'seq)
(require 'grm-tokens)

(defvar eglot-server-programs)

(defun grm--word-face (start end)
  "The face of the name from START to END, given its spelling and place."
  (let ((name (buffer-substring-no-properties start end))
        (opens-line (save-excursion (goto-char start) (skip-chars-backward " \t") (bolp))))
    (car (seq-find (pcase-lambda (`(,_ ,spelling ,following ,must-open))
                     (and (or opens-line (not must-open))
                          (looking-at-p following)
                          (string-match-p (concat "\\`\\(?:" spelling "\\)\\'") name)))
                   grm-words))))

(defun grm--highlight (limit)
  "Colour each token up to LIMIT.  Going token by token keeps a quote in a regex from opening a string."
  (let ((case-fold-search nil))
    (while (progn (skip-chars-forward " \t\n" limit) (< (point) limit))
      (let ((start (point)))
        (pcase (seq-find (lambda (token) (looking-at (nth 2 token))) grm-tokens)
          ('nil (forward-char))
          (`(,kind ,face ,_)
           (goto-char (match-end 0))
           (put-text-property start (point) 'face (if (eq kind 'name) (grm--word-face start (point)) face))))))))

;;;###autoload
(define-derived-mode grm-mode prog-mode "grm"
  "Major mode for grammarc's grammars, chunk rules and taggers."
  (setq-local comment-start "# "
              indent-tabs-mode nil
              tab-width 4
              font-lock-defaults '(((grm--highlight)) t)))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.\\(?:grm\\|pcfg\\|fcfg\\)\\'" . grm-mode))

;;;###autoload
(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(grm-mode "grammarc-lsp")))

(provide 'grm-mode)
;;; grm-mode.el ends here
