import { findWorkspace } from '../../plugin/session/workspaces.ts';

const FILE_COMMANDS = ['Open game…', 'Open terrain…', 'Save', 'Save as…', 'Close'];

/** Drives the Terrain panel, in either host. */
export function createPanelDriver(page) {
  const root = page.locator('.terrain-panel');
  const toolbar = page.getByRole('toolbar', { name: 'Viewport' });
  // Accepts each prompt to discard unsaved work, unless the test has its own handler.
  page.on('dialog', (dialog) => page.listenerCount('dialog') === 1 && dialog.accept());
  const panel = {
    root,
    toolbar,
    button: (name) => root.getByRole('button', { name, exact: true }),
    /** Clicks a button, after opening the File menu if the button is in it. */
    async click(name) {
      if (FILE_COMMANDS.includes(name)) {
        await panel.button(name).or(panel.button('File')).first().waitFor();
        if (!(await panel.button(name).isVisible())) await panel.button('File').click();
      }
      await panel.button(name).click();
    },
    /** Opens a tab, after selecting its workspace if another is selected. */
    async tab(name) {
      const workspace = findWorkspace(name);
      await root.getByRole('tablist', { name: 'Workspaces' }).waitFor();
      const tab = root.getByRole('tab', { name: new RegExp(`^${name}`) });
      if (workspace && !(await tab.isVisible())) await root.getByRole('tab', { name: workspace }).click();
      await tab.click();
    },
    field: (label) => root.or(toolbar).getByLabel(label, { exact: true }),
    fact: (term) =>
      root
        .locator('dl > div', { has: page.getByText(term, { exact: true }) })
        .first()
        .locator('dd'),
    /** Waits until the value of the property `term` matches `text`. */
    shows: (term, text) => panel.fact(term).filter({ hasText: text }).waitFor(),
    title: (text) => root.getByRole('heading', { level: 2, name: text, exact: true }).waitFor(),
    idle: () => root.getByRole('progressbar').first().waitFor({ state: 'detached' }),
    async type(label, text) {
      await panel.field(label).fill(text);
      await panel.field(label).press('Enter');
      await panel.idle();
    },
    async select(label, option) {
      await panel.field(label).selectOption({ label: option });
      await panel.idle();
    },
  };
  return panel;
}
