import { join } from 'node:path';
import { z } from 'zod';
import { compareNaturally } from '../../../contract/jobs';
import { templateSchema, type Template } from '../../../contract/preferences';
import { VersionedFile } from '../../../platform/storage/versioned-file';

/** Forms that the user saved under a name. They serve every cluster. */
export class TemplateStore {
  private readonly file: VersionedFile<{ templates: Template[] }>;

  constructor(home: string) {
    const schema = z.object({ templates: z.array(templateSchema) });
    this.file = new VersionedFile(join(home, 'templates.json'), { label: 'The templates file', version: 1, schema });
  }

  async list(): Promise<Template[]> {
    return ((await this.file.read())?.templates ?? []).sort((a, b) => compareNaturally(a.name, b.name));
  }

  /** Replaces the template of that name. Null removes it. */
  async put(name: string, template: Template | null): Promise<void> {
    await this.file.update((current) => ({
      templates: [
        ...(current?.templates ?? []).filter((other) => other.name !== name),
        ...(template ? [template] : []),
      ],
    }));
  }
}
